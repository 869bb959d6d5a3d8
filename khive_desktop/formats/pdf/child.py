"""The program that `process` starts. It has no key and opens no file: its parent hands it chunks on request."""

import io
import logging
import os
from functools import lru_cache, partial
from typing import IO, Any, cast

from khive_desktop.formats.pdf.document import Document
from khive_desktop.formats.pdf.process import CHUNK_BYTES
from khive_desktop.model.errors import InvalidInput, KhiveError
from khive_desktop.processes import Parent
from khive_desktop.system.own_process import limit_memory

_CHUNKS_KEPT = 32
_MOST_MEMORY = 3 * 2**30


class _ParentsFile(io.RawIOBase):
    def __init__(self, parent: Parent, size: int) -> None:
        self._parent = parent
        self._size = size
        self._position = 0
        self._chunk = lru_cache(_CHUNKS_KEPT)(self._fetch)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        filled = 0
        while filled < len(target) and self._position < self._size:
            within = self._position % CHUNK_BYTES
            piece = self._chunk(self._position - within)[within : within + len(target) - filled]
            if not piece:
                break
            target[filled : filled + len(piece)] = piece
            filled += len(piece)
            self._position += len(piece)
        return filled

    def _fetch(self, start: int) -> memoryview:
        self._parent.send("read", start)
        return memoryview(self._parent.messages.get())


class _Outlet(io.RawIOBase):
    def __init__(self, parent: Parent) -> None:
        self._parent = parent

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self._parent.send("write", piece := bytes(content))
        return len(piece)


class _Server:
    def __init__(self, parent: Parent) -> None:
        self._parent = parent
        self._document: Document | None = None

    def answer(self, name: str, args: tuple[Any, ...]) -> Any:
        if name == "open":
            if self._document:
                self._document.close()
                self._document = None
            size, password, taken = args
            self._document = Document(cast(IO[bytes], _ParentsFile(self._parent, size)), password, taken)
            return self._document.page_count()
        assert self._document
        if name == "save":
            with io.BufferedWriter(_Outlet(self._parent), CHUNK_BYTES) as file:
                return self._document.save(args[0], file)
        return getattr(self._document, name)(*args)


def main() -> None:
    parent = Parent()
    # The library's warnings may quote the file.
    logging.disable()
    # A small file can unpack to any size.
    limit_memory(_MOST_MEMORY)
    parent.listen(on_hang_up=partial(os._exit, 0))
    server = _Server(parent)
    while True:
        request = parent.messages.get()
        try:
            parent.send("result", server.answer(*request))
        except KhiveError as error:
            parent.send("refusal", error)
        except Exception as error:
            parent.send("refusal", InvalidInput(f"it is damaged ({type(error).__name__})"))


if __name__ == "__main__":
    main()
