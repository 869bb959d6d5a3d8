"""Where the default embedding model is kept, and how it gets there. Only `download` uses the network."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs

from khive_desktop.model.errors import Cancelled, EmbeddingFailed, InvalidInput, StorageError
from khive_desktop.search.embedders import OnnxEmbedder, checksum

DEFAULT = "all-minilm-l6-v2"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MEGABYTES = 23
#: Exists only in the frozen application.
BUNDLED = Path(__file__).with_name(DEFAULT)
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_NETWORK, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_CHECKSUMS = {
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    _NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}


def default_folder() -> Path:
    return platformdirs.user_data_path("khive-desktop") / "models" / DEFAULT


def folder_in_use() -> Path:
    return BUNDLED if BUNDLED.is_dir() else default_folder()


def find(model: str) -> OnnxEmbedder | None:
    """`model` is `DEFAULT`, or the path of a folder."""
    return OnnxEmbedder.in_folder(folder_in_use() if model == DEFAULT else Path(os.path.expanduser(model)))  # noqa: PTH111


def is_whole(folder: Path) -> bool:
    return all((folder / name).is_file() and checksum(folder / name) == wanted for name, wanted in _CHECKSUMS.items())


def download(folder: Path, progress: Callable[[float], object]) -> None:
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
            progress(min(1.0, received / (MEGABYTES << 20)))

    with _staging(folder) as staged:
        for name in _CHECKSUMS:
            try:
                # With no connection this fails at once, where the download would keep trying for half a minute.
                get_hf_file_metadata(hf_hub_url(REPOSITORY, name, revision=_REVISION), token=False)
                hf_hub_download(
                    REPOSITORY, name, revision=_REVISION, local_dir=staged, token=False, tqdm_class=Reporter
                )
            except Cancelled:
                raise
            except Exception as error:
                cause = str(error.__cause__ or error).partition("\n")[0]
                raise EmbeddingFailed(f"the model could not be downloaded; check the connection ({cause})") from error
        if not is_whole(staged):
            raise EmbeddingFailed("the download does not have the model's checksums; try again")


def copy(source: Path, folder: Path) -> None:
    """For a machine with no network: `source` holds the files, fetched elsewhere."""
    if (found := OnnxEmbedder.in_folder(source)) is None:
        raise InvalidInput(f"{source} does not hold {_TOKENIZER} and {Path(_NETWORK).name}", field="folder")
    with _staging(folder) as staged:
        (staged / _NETWORK).parent.mkdir()
        shutil.copyfile(found.network, staged / _NETWORK)
        shutil.copyfile(found.tokenizer, staged / _TOKENIZER)
        if not is_whole(staged):
            advice = "to use another model, name its folder in KHIVE_EMBEDDING_MODEL"
            raise InvalidInput(f"the files in {source} are not those of {REPOSITORY}; {advice}", field="folder")


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """The files reach `folder` only when they are whole."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as staged:
            yield Path(staged)
            for name in _CHECKSUMS:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(staged, name).replace(folder / name)
    except OSError as error:
        raise StorageError(f"the model could not be put in {folder}: {error}") from error
