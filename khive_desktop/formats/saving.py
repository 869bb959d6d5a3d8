"""Writes an export whole or not at all, where only its owner can read it."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from khive_desktop.model.errors import InvalidInput


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A place beside `path` for a file or folder, which takes its name if all goes well."""
    target = Path(os.path.realpath(path))
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".export-") as folder:
            yield (draft := Path(folder, target.name))
            if draft.is_file():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            draft.chmod(0o600 if draft.is_file() else 0o700)
            draft.replace(target)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}", field="path") from error


def save_files(contents: Mapping[Path, Iterable[bytes]]) -> None:
    """None is replaced until all have been written."""
    with ExitStack() as drafts:
        for path, chunks in contents.items():
            with drafts.enter_context(draft_of(path)).open("wb") as file:
                file.writelines(chunks)
