"""Has PDFs parsed in a child process, so that one which crashes or hangs the parser costs only an error."""

import pickle
import threading
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple, Self, cast

from khive_desktop.formats.pdf.page_text import PageText
from khive_desktop.formats.pdf.values import Annotation, Contents, Front, Heading, PageWords, Tile
from khive_desktop.model.errors import Cancelled, InvalidInput
from khive_desktop.model.highlights import Highlight
from khive_desktop.processes import Child

#: That of the store's blobs.
CHUNK_BYTES = 2**20
PATIENCE_SECONDS = 30.0
_SAVING_SECONDS = 600.0
_PAGES_AT_ONCE = 16


class Source(NamedTuple):
    """`chunk_at` gives the `CHUNK_BYTES` that begin at a multiple of that."""

    size: int
    chunk_at: Callable[[int], bytes]

    @classmethod
    def of_file(cls, file: IO[bytes]) -> "Source":
        def chunk_at(start: int) -> bytes:
            file.seek(start)
            return file.read(CHUNK_BYTES)

        return cls(file.seek(0, 2), chunk_at)


class PdfProcess:
    """Holds one PDF at a time. Each call blocks, and only `stop` may come from a second thread.

    A refusal speaks of the file as "it". After a crash, the next call opens the file in a new process.
    """

    def __init__(self) -> None:
        self.page_count = 0
        self._child: Child | None = None
        self._source = Source(0, lambda start: b"")
        self._opening: tuple[Any, ...] = ()
        self._is_stopped = False

    def start(self) -> Child:
        """Calling it early saves the first PDF the wait."""
        self._child = self._child or Child("khive_desktop.formats.pdf.child")
        return self._child

    def open(self, source: Source, password: str | None = None, taken: frozenset[str] = frozenset()) -> None:
        """`taken` has the origins and names of annotations that are notes by now, and so are not to be drawn."""
        self._source = source
        self._opening = (source.size, password, taken)
        self.page_count = self._converse("open", self._opening)

    def runs_of_pages(self) -> Iterator[range]:
        """Each is a short job."""
        end = self.page_count + 1
        return (range(first, min(first + _PAGES_AT_ONCE, end)) for first in range(1, end, _PAGES_AT_ONCE))

    def contents(self) -> Contents:
        return cast(Contents, self._ask("contents"))

    def outline(self) -> list[Heading]:
        return cast(list[Heading], self._ask("outline"))

    def front(self) -> Front:
        return cast(Front, self._ask("front"))

    def draw(self, tile: Tile) -> bytearray:
        return cast(bytearray, self._ask("draw", tile))

    def page_text(self, page: int) -> PageText:
        return cast(PageText, self._ask("page_text", page))

    def read(self, pages: range, *, with_annotations: bool) -> list[tuple[PageWords, list[Annotation]]]:
        return cast(list[tuple[PageWords, list[Annotation]]], self._ask("read", pages, with_annotations))

    def count_annotations(self, pages: range) -> int:
        return cast(int, self._ask("count_annotations", pages))

    def save(self, highlights: dict[str, Highlight], write: Callable[[bytes], object]) -> None:
        self._converse("save", (highlights,), write)

    def stop(self) -> None:
        """The call under way, and any later one, raises `Cancelled`."""
        self._is_stopped = True
        if child := self._child:
            child.process.kill()

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _ask(self, name: str, *args: Any) -> Any:
        if self._child is None:
            self._converse("open", self._opening)
        return self._converse(name, args)

    def _converse(self, name: str, args: tuple[Any, ...], write: Callable[[bytes], object] | None = None) -> Any:
        if self._is_stopped:
            raise Cancelled("stopped")
        child = self.start()
        seconds = _SAVING_SECONDS if write else PATIENCE_SECONDS
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            child.process.kill()

        deadline = threading.Timer(seconds, give_up)
        deadline.daemon = True
        deadline.start()
        try:
            child.send(pickle.dumps((name, args)))
            while (message := child.receive())[0] in ("read", "write"):
                if message[0] == "read":
                    child.send(pickle.dumps(self._source.chunk_at(message[1])))
                elif write:
                    write(message[1])
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self.close()
            if self._is_stopped:
                raise Cancelled("stopped") from None
            reason = f"it took more than {seconds:.0f} seconds to read" if overdue.is_set() else "it crashed the parser"
            raise InvalidInput(reason) from None
        except BaseException:
            self.close()
            raise
        finally:
            deadline.cancel()
        if message[0] == "refusal":
            raise message[1]
        return message[1]
