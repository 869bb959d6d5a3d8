import pytest
from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.search.excerpts import excerpt, marked
from khive_desktop.search.text import words


def lit(result):
    return [result.text[start:end] for start, end in result.spans]


@pytest.mark.parametrize(
    ("text", "query", "highlighted"),
    [
        ("Kurt Gödel", "GODEL", ["Gödel"]),
        ("Go\u0308del and ﬁne Gödel", "godel", ["Gödel", "Gödel"]),
        ("Computing, uncomputable", "computers", ["Computing"]),
        ("Spiderman", "derma", ["derma"]),
        ("C, C++ and C#", "c++", ["C++"]),
        ("使用Obsidian的中国好声音", "obsidian 好声音", ["Obsidian", "好声音"]),
        ("🌊 Прилив", "прили", ["Прилив"]),
        ("anything", "", []),
    ],
)
def test_what_is_highlighted(text, query, highlighted):
    assert lit(marked(text, words(query))) == highlighted


def test_an_excerpt_starts_near_the_most_words():
    found = excerpt("The moon. " + "Filler here. " * 40 + "The moon lifts the tide." + " More." * 60, ["moon", "tide"])
    assert lit(found) == ["moon", "tide"]
    assert found.text.startswith(("…Filler", "…here"))
    assert found.text.endswith("…")


@given(st.text(), st.text())
def test_spans_lie_in_order_inside_one_line(text, query):
    found = excerpt(text, words(query + " " + text[:5]))
    edges = [0, *(edge for span in found.spans for edge in span), len(found.text)]
    assert edges == sorted(edges)
    assert "\n" not in found.text
