import pytest

from khive_desktop.packs.desktop.duplicates.look_alikes import look_alikes
from tests.packs.client import Client


@pytest.fixture(scope="module")
def like():
    with Client() as kg:
        kg("desktop.add_sample")
        kg.entity("Kurt Gödel", "person")
        kg.delete(id=kg.entity("Gone Forever", "person"))
        yield lambda name, kind="person", limit=5: [
            e.name for e in kg.read(lambda r: look_alikes(r, name, kind, limit))
        ]


@pytest.mark.parametrize(
    ("typed", "kind", "first"),
    [
        ("Hopper, Grace", "person", "Grace Hopper"),
        ("G. B. Hopper", "person", "Grace Hopper"),
        ("Grcae Hopper", "person", "Grace Hopper"),
        ("Robert Kahn", "person", "Bob Kahn"),
        ("Joseph Licklider", "person", "J. C. R. Licklider"),
        ("kurt godel", "person", "Kurt Gödel"),
        ("Zetelkasten", "concept", "Zettelkasten"),
        ("Hyper text", "concept", "Hypertext"),
        ("calculus lambda", "concept", "Lambda calculus"),
        ("Massachusetts Institute of Technology", "org", "MIT"),
        ("Atention is all you need", "document", "Attention Is All You Need"),
        ("Fortran", "concept", "Fortran"),
    ],
)
def test_a_name_finds_what_it_resembles(like, typed, kind, first):
    assert like(typed, kind)[0] == first


@pytest.mark.parametrize("typed", ["", "  ", "GPL version 3", "Alan", "Ken Hopper", "Gone Forever", '" OR * (', "NEAR"])
def test_other_names_find_nothing(like, typed):
    assert like(typed) == []


def test_the_closest_comes_first_and_the_limit_holds(like):
    assert like("Alan Turing") == ["Alan Turing", "A. M. Turing"]
    assert like("A M Turing", limit=1) == ["A. M. Turing"]
