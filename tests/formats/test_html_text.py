import pytest

from khive_desktop.formats.html_text import without_markup


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("Growth of <i>Bryum</i> at high CO<sub>2</sub>", "Growth of Bryum at high CO2"),
        ("CO<inf>2</inf> &amp; H<SUB>2</SUB>O &#8211; &lt;i&gt;in vivo&lt;/i&gt;", "CO2 & H2O – in vivo"),
        ('<span class="nocase">pH</span><br>and more', "pH and more"),
        ("<jats:title>Abstract</jats:title><jats:p>One.</jats:p>", "Abstract One."),
        ("<html><head><style>p {color: red}</style></head><b>Cart<p align=center>total", "Cart total"),
    ],
)
def test_markup_becomes_text(written, text):
    assert without_markup(written) == text


@pytest.mark.parametrize("text", ["a<b and c>d", "List<T>", "R&D;  x &copy=1", "The <b> element", "<<interface>>"])
def test_what_only_looks_like_markup_stays(text):
    assert without_markup(text) == text
