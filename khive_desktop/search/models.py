"""Where the built-in embedding models are kept, and how they get there. Only `download` uses the network."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from khive_desktop.model.errors import Cancelled, EmbeddingFailed, InvalidInput, StorageError
from khive_desktop.search.embedders import OnnxEmbedder, checksum

_TOKENIZER = "tokenizer.json"


class Model(NamedTuple):
    name: str
    repository: str
    revision: str
    megabytes: int
    network: str
    #: SHA-256, of the tokenizer and of the network.
    checksums: tuple[str, str]

    @property
    def files(self) -> dict[str, str]:
        return dict(zip((_TOKENIZER, self.network), self.checksums, strict=True))


ENGLISH = Model(
    "all-minilm-l6-v2",
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    23,
    "onnx/model_quantized.onnx",
    (
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
)
MULTILINGUAL = Model(
    "paraphrase-multilingual-minilm-l12-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    122,
    "onnx/model_quint8_avx2.onnx",
    (
        "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "98a01d88b7de996cdea58c32ca71208c09968d143798814b2ea09d3439dc334f",
    ),
)
BUILT_IN = {model.name: model for model in (ENGLISH, MULTILINGUAL)}
DEFAULT = ENGLISH.name
#: Exists only in the frozen application.
BUNDLED = Path(__file__).with_name(DEFAULT)


def default_folder(model: Model = ENGLISH) -> Path:
    return platformdirs.user_data_path("khive-desktop") / "models" / model.name


def folder_in_use(model: Model) -> Path:
    return BUNDLED if model == ENGLISH and BUNDLED.is_dir() else default_folder(model)


def find(name: str) -> OnnxEmbedder | None:
    """`name` is a built-in model's, or the path of a folder."""
    folder = folder_in_use(BUILT_IN[name]) if name in BUILT_IN else Path(os.path.expanduser(name))  # noqa: PTH111
    return OnnxEmbedder.in_folder(folder)


def is_whole(folder: Path, model: Model = ENGLISH) -> bool:
    return all((folder / name).is_file() and checksum(folder / name) == wanted for name, wanted in model.files.items())


def download(folder: Path, progress: Callable[[float], object], model: Model = ENGLISH) -> None:
    """`progress` gets the fraction done, and may raise `Cancelled`."""
    # The client reads these when it is imported. Its Xet transfers cannot be stopped from a progress report.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1", HF_HUB_VERBOSITY="error")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm  # type: ignore[import-untyped]

    received = 0.0

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(disable=True)

        def update(self, n: float = 1) -> None:
            nonlocal received
            received += n
            progress(min(1.0, received / (model.megabytes << 20)))

    repository, revision = model.repository, model.revision
    with _staging(folder, model) as staged:
        for name in model.files:
            try:
                # With no connection this fails at once, where the download would keep trying for half a minute.
                get_hf_file_metadata(hf_hub_url(repository, name, revision=revision), token=False)
                hf_hub_download(repository, name, revision=revision, local_dir=staged, token=False, tqdm_class=Reporter)
            except Cancelled:
                raise
            except Exception as error:
                cause = str(error.__cause__ or error).partition("\n")[0]
                raise EmbeddingFailed(f"the model could not be downloaded; check the connection ({cause})") from error
        if not is_whole(staged, model):
            raise EmbeddingFailed("the download does not have the model's checksums; try again")


def copy(source: Path, folder: Path, model: Model = ENGLISH) -> None:
    """For a machine with no network: `source` holds the files, fetched elsewhere."""
    if (found := OnnxEmbedder.in_folder(source)) is None:
        raise InvalidInput(f"{source} does not hold {_TOKENIZER} and {Path(model.network).name}", field="folder")
    with _staging(folder, model) as staged:
        (staged / model.network).parent.mkdir()
        shutil.copyfile(found.network, staged / model.network)
        shutil.copyfile(found.tokenizer, staged / _TOKENIZER)
        if not is_whole(staged, model):
            advice = "to use another model, name its folder in KHIVE_EMBEDDING_MODEL"
            raise InvalidInput(f"the files in {source} are not those of {model.repository}; {advice}", field="folder")


@contextmanager
def _staging(folder: Path, model: Model) -> Iterator[Path]:
    """The files reach `folder` only when they are whole."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as staged:
            yield Path(staged)
            for name in model.files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(staged, name).replace(folder / name)
    except OSError as error:
        raise StorageError(f"the model could not be put in {folder}: {error}") from error
