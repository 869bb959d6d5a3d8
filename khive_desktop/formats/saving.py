"""Writes an export whole or not at all, where only its owner can read it."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from khive_desktop.model.errors import InvalidInput
from khive_desktop.system import renames
from khive_desktop.system.paths import of_any_length
from khive_desktop.system.permissions import keep_private

#: Hears how many records, roughly, have been written.
Written = Callable[[int], None]

_PROGRESS_CHUNKS = 2000


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A place beside `path` for a file or folder, which takes its name if all goes well."""
    target = of_any_length(os.path.realpath(path))
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".export-") as folder:
            keep_private(Path(folder))
            yield (draft := Path(folder, target.name))
            if draft.is_file():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            keep_private(draft)
            renames.replace(draft, target)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}", field="path") from error


def save_files(contents: Mapping[Path, Iterable[bytes]], progress: Written | None = None) -> None:
    """None is replaced until all have been written. `progress` may stop that, by raising."""
    done = 0
    with ExitStack() as drafts:
        for path, chunks in contents.items():
            with drafts.enter_context(draft_of(path)).open("wb") as file:
                for chunk in chunks:
                    file.write(chunk)
                    if (done := done + 1) % _PROGRESS_CHUNKS == 0 and progress:
                        progress(done)
