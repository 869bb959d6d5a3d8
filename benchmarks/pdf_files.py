"""Writes small PDFs by hand, so that neither tests nor benchmarks depend on the parser that they try."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

LEFT, TOP, LEADING = 72, 720, 14


class Text(NamedTuple):
    """Without a place, it is the next line."""

    words: str
    size: float = 10
    at: tuple[float, float] | None = None


def _string(text: str) -> str:
    return "(" + text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)") + ")"


def _content(lines: Sequence[str | Text]) -> bytes:
    x, y = LEFT, TOP + LEADING
    drawn = []
    for line in lines:
        words, size, at = Text(line) if isinstance(line, str) else line
        x, y = at or (x, y - LEADING * size / 10)
        drawn.append(f"BT /F {size} Tf {x} {y} Td {_string(words)} Tj ET")
    return zlib.compress("\n".join(drawn).encode("cp1252", "replace"))


def write_pdf(
    path: Path,
    *pages: Sequence[str | Text],
    title: str = "",
    extras: Mapping[int, str] | None = None,
    catalogue: str = "",
    padding: int = 0,
) -> Path:
    """`extras` has more of a page's dictionary, by its number; that of page N is object 3 + 2N. `padding` is bytes."""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(1, len(pages) + 1))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalogue} >>".encode(),
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Times-Roman /Encoding /WinAnsiEncoding >>",
        f"<< /Title {_string(title)} >>".encode("cp1252"),
    ]

    def stream(content: bytes, more: bytes = b"") -> bytes:
        return b"<< /Length %d %s >>\nstream\n%s\nendstream" % (len(content), more, content)

    for number, lines in enumerate(pages, 1):
        page = f"/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {4 + 2 * number} 0 R"
        objects.append(f"<< {page} /Resources << /Font << /F 3 0 R >> >> {(extras or {}).get(number, '')} >>".encode())
        objects.append(stream(_content(lines), b"/Filter /FlateDecode"))
    objects.append(stream(bytes(padding)))
    with path.open("wb") as file:
        file.write(b"%PDF-1.7\n")
        starts = []
        for number, body in enumerate(objects, 1):
            starts.append(file.tell())
            file.write(b"%d 0 obj\n%s\nendobj\n" % (number, body))
        table = file.tell()
        file.write(b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1))
        file.writelines(b"%010d 00000 n \n" % start for start in starts)
        file.write(b"trailer\n<< /Size %d /Root 1 0 R /Info 4 0 R >>\n" % (len(objects) + 1))
        file.write(b"startxref\n%d\n%%%%EOF\n" % table)
    return path
