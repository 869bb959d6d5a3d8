"""The typesetter's process. Only this module imports ziamath."""

import os
import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from ziafont.glyph import SimpleGlyph
from ziamath import operators, styles
from ziamath.config import config
from ziamath.nodes.mrow import Mrow
from ziamath.zmath import Latex

from khive_desktop.formats.maths.typesetter import EM, INK, Formula, Typeset
from khive_desktop.processes import Parent

_MOST_CHARACTERS = 10_000
_MOST_EMS = 150
_MARGIN = 1
_NUMBER = re.compile(r"\\tag(\*?)\s*\{([^{}]*)\}")
_UNPRINTED = re.compile(r"\\label\s*\{[^{}]*\}|\\no(?:number|tag)\b|\\(?:begin|end)\{equation\*?\}")
_STRETCHY = {text for (text, _), traits in operators.operators.items() if traits.get("stretchy") == "true"}


class _Row(Mrow, tag="mrow"):
    """ziamath sets each row twice, to learn how far brackets must stretch, which doubles the work at every level."""

    def _get_height_nostretch(self, line: list[Element], **more: Any) -> tuple[float, float]:
        if not any(map(_may_stretch, line)):
            return 0, 0
        heights: tuple[float, float] = super()._get_height_nostretch(line, **more)
        return heights


def _may_stretch(part: Element) -> bool:
    """A row inside measures itself."""
    if len(part):
        return part.tag != "mrow" and any(map(_may_stretch, part))
    said = part.get("stretchy")
    return said == "true" or (said is None and (part.text or "").strip() in _STRETCHY)


@lru_cache(maxsize=4096)
def _outline(glyph: SimpleGlyph, size: float) -> str:
    path = glyph.svgpath(scale_factor=size / glyph.DFLT_SIZE_PT)
    return "" if path is None else path.attrib["d"]


def _placed(glyph: SimpleGlyph, x: float, y: float, size: float) -> Element | None:
    """ziafont works out every point of a letter again wherever it stands, which is almost half of all the work."""
    outline = _outline(glyph, size)
    return Element("path", d=outline, transform=f"translate({x:.2f} {y:.2f})") if outline else None


def prepare() -> None:
    # QtSvg cannot draw the newer kind.
    config.svg2 = False
    config.precision = 2
    config.math.color = INK
    # It copies a style deeply for each sign, only to read it.
    styles.asdict = vars  # type: ignore[attr-defined, assignment]
    SimpleGlyph.place = _placed  # type: ignore[method-assign, assignment]


def typeset(formula: Formula) -> Typeset | None:
    if len(formula.source) > _MOST_CHARACTERS:
        return None
    source = _UNPRINTED.sub("", formula.source)
    numbers = (rf"\qquad\text{{{text if bare else f'({text})'}}}" for bare, text in _NUMBER.findall(source))
    source = _NUMBER.sub("", source) + "".join(numbers)
    try:
        drawn = Latex(source, size=EM, inline=not formula.is_display, margin=_MARGIN)
        svg = drawn.svg()
    # Bad input raises errors of any sort.
    except Exception:
        return None
    width, height = (side + 2 * _MARGIN for side in drawn.getsize())
    signs = "".join(drawn.mathml.itertext())
    # An unknown command would be printed as it was typed, and a letter that the font lacks as a box.
    is_wrong = re.search(r"\\[A-Za-z]", signs) or not all(map(drawn.font.glyphindex, filter(str.isalpha, signs)))
    if is_wrong or not (0 < width < _MOST_EMS * EM and 0 < height < _MOST_EMS * EM):
        return None
    return Typeset(svg, width, height, _MARGIN - drawn.getyofst())


def _serve() -> None:
    parent = Parent()
    prepare()
    parent.listen(on_hang_up=lambda: os._exit(0))
    parent.send("ready", None)
    while True:
        for formula in parent.messages.get():
            parent.send("set", typeset(formula))


if __name__ == "__main__":
    _serve()
