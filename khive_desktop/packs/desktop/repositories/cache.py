"""`kg/remotes/<name>/`: what was last fetched of a remote."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson

from khive_desktop.formats.suffixes import NDJSON_FILES
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.remotes import check_remote_name
from khive_desktop.model.time import micros_to_iso, now_micros
from khive_desktop.model.values import Json
from khive_desktop.system import renames

_META = "meta.json"
_META_KEYS = ("fetched_at", "git_ref", "commit_sha", "content_hash")
_FILES = frozenset((*NDJSON_FILES, _META))


class Cache:
    def __init__(self, kg_folder: Path, name: str) -> None:
        self.folder = kg_folder / "remotes" / check_remote_name(name)

    def meta(self) -> Json | None:
        """`None` unless the remote has been fetched."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            if all((self.folder / name).is_file() for name in _FILES):
                written = orjson.loads((self.folder / _META).read_bytes())
                return {key: str(written[key]) for key in _META_KEYS}
        return None

    @contextmanager
    def staging(self) -> Iterator[tuple[Path, Path]]:
        """Two empty folders beside the cache: one for git, and the draft for `swap_in`."""
        with self._writing():
            self.folder.parent.mkdir(exist_ok=True)
            try:
                with tempfile.TemporaryDirectory(".fetch", ".", self.folder.parent, ignore_cleanup_errors=True) as name:
                    (clone := Path(name, "clone")).mkdir()
                    (draft := Path(name, "draft")).mkdir()
                    yield clone, draft
            finally:
                with suppress(OSError):
                    self.folder.parent.rmdir()

    def swap_in(self, draft: Path, git_ref: str, commit_sha: str, content_hash: str) -> Json:
        meta = dict(zip(_META_KEYS, (micros_to_iso(now_micros()), git_ref, commit_sha, content_hash), strict=True))
        (draft / _META).write_bytes(orjson.dumps(meta, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
        if not (self.folder.exists() and renames.exchange(draft, self.folder)):
            with suppress(FileNotFoundError):
                self.folder.rename(draft.with_name("earlier"))
            draft.rename(self.folder)
        return meta

    def remove(self) -> None:
        with self._writing(), suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A repository can bring links with it, and what they lead to is not ours to replace."""
        try:
            is_linked = self.folder.is_symlink() or self.folder.parent.is_symlink()
            if is_linked or (self.folder.exists() and any(_is_foreign(each) for each in self.folder.iterdir())):
                raise InvalidInput(f"{self.folder} is a link or holds other files; move it away first")
            yield
        except OSError as error:
            raise InvalidInput(f"cannot write {self.folder}: {error.strerror}", field="path") from error


def _is_foreign(path: Path) -> bool:
    return path.name not in _FILES and not (path.name.startswith(".") and path.is_file())
