import pytest
from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.search.excerpts import excerpt, marked, page_excerpt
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
        ("It is not what I noted in a note", "I notes", ["I", "noted", "note"]),
    ],
)
def test_what_is_highlighted(text, query, highlighted):
    assert lit(marked(text, words(query))) == highlighted


def test_an_excerpt_starts_near_the_most_words():
    found = excerpt("The moon. " + "Filler here. " * 40 + "The moon lifts the tide." + " More." * 60, ["moon", "tide"])
    assert lit(found) == ["moon", "tide"]
    assert found.text.startswith(("…Filler", "…here"))
    assert found.text.endswith("…")


@pytest.mark.parametrize(
    ("markdown", "reads"),
    [
        ("## The **moon** and _its_ ==pull==", "The moon and its pull"),
        ("> [!note] Moon\n> - [ ] see [[Tides|the tides]] ^id", "Moon see the tides"),
        ("| [moon](https://example.com) | ![[Map]] |\n|---|---|", "moon Map"),
        ("Keep `a *moon* b`, snake_case, 2 * 3 and \\#4", "Keep a *moon* b, snake_case, 2 * 3 and #4"),
        ("---\nslug: moon\n---\nThe moon.", "The moon."),
        ("---\nslug: moon\n---\nThe sun.", "slug: moon The sun."),
        ("---\nslug: sun\n---\nThe sun.", "The sun."),
    ],
)
def test_a_pages_excerpt_is_as_it_reads(markdown, reads):
    assert page_excerpt(markdown, ["moon"]).text == reads


@given(st.text(), st.text())
def test_spans_lie_in_order_inside_one_line(text, query):
    found = excerpt(text, words(query + " " + text[:5]))
    edges = [0, *(edge for span in found.spans for edge in span), len(found.text)]
    assert edges == sorted(edges)
    assert "\n" not in found.text
