"""Opens the ZIP files that workbooks and complete exports are."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from khive_desktop.model.errors import InvalidInput

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)


@contextmanager
def opened_zip(source: Path | IO[bytes], expected: str) -> Iterator[zipfile.ZipFile]:
    """Damage that shows only when a member is read is refused too. `expected` is such as "a ZIP file"."""
    try:
        with zipfile.ZipFile(source) as package:
            for member in package.infolist():
                # The library unpacks bzip2 and LZMA whole, whatever size the member claims to have.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InvalidInput("it is damaged, or packed by another method than Deflate")
                if not 0 <= member.header_offset <= package.start_dir:
                    raise zipfile.BadZipFile("a member lies outside the file")
            yield package
    except _DAMAGE as error:
        raise unreadable(expected, error) from error


def unreadable(expected: str, cause: BaseException) -> InvalidInput:
    return InvalidInput(f"this is not {expected}, or it is damaged or has a password: {cause}")


def unpacked(package: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No further than the size that it claims."""
    with package.open(member) as file:
        return file.read(member.file_size + 1)
