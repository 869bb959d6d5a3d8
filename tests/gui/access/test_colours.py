import pytest
from PySide6.QtGui import QColor

from khive_desktop.gui.kit import theme

# WCAG 2, level AA.
FOR_TEXT, FOR_SHAPES = 4.5, 3
KINDS = ("concept", "document", "person", "org", "project", "dataset", "artifact", "service", "any other")
GROUNDS = ("window", "canvas", "surface")


def contrast(one, other):
    def luminance(colour):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def test_the_formula_gives_the_known_ratios():
    assert [round(contrast(colour, "white"), 2) for colour in ("black", "#767676")] == [21, 4.54]


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_text_and_shapes_stand_out_from_all_that_they_are_drawn_on(colours):
    named = vars(colours) | {kind: theme.kind_style(kind).colour(colours) for kind in KINDS}
    pairs = [
        *(
            (ink, ground, FOR_TEXT)
            for ink in ("text", "muted", "accent", "danger", "caution", "success")
            for ground in (*GROUNDS, "hover", "selection")
        ),
        *(("text", ground, FOR_TEXT) for ground in ("note", "marker")),
        *(("on_accent", ground, FOR_TEXT) for ground in ("accent", "danger")),
        *((shape, ground, FOR_SHAPES) for shape in ("faint", *KINDS) for ground in GROUNDS),
    ]
    ratios = {(ink, ground): (contrast(named[ink], named[ground]), least) for ink, ground, least in pairs}
    assert {pair: round(ratio, 2) for pair, (ratio, least) in ratios.items() if ratio < least} == {}
