"""A word comes with its first record, follows a renamed property, and goes with the last record that is erased."""

import pytest

from khive_desktop.store import renames
from khive_desktop.store.properties import set_types
from khive_desktop.store.vocabulary import read_vocabulary
from tests.packs.desktop.own_words.looks import kinds, said, words


def test_a_new_word_and_its_first_use_are_one_step(kg):
    a, b = kg.entities("A", "B")
    edge = kg.link(source_id=a, target_id=b, relation="links_to")["id"]
    before = kg.contents()
    uses = [
        ("method", "create", {"name": "C"}),
        ("Ökosystem", "desktop.reclassify", {"id": a}),
        ("cites", "link", {"source_id": b, "target_id": b}),
        ("argues with", "update", {"id": edge}),
    ]
    for name, verb, arguments in uses:
        kg("desktop.use_new_word", name=name, verb=verb, arguments=arguments)
    assert said(kg) == [("A", "argues with", "B"), ("B", "cites", "B")]
    assert (kinds(kg)["A"], kinds(kg)["C"]) == (("concept", "Ökosystem"), ("concept", "method"))
    for _ in uses:
        kg("desktop.undo")
    assert (kg.contents(), words(kg)) == (before, {})


@pytest.mark.parametrize(("name", "arguments"), [("site", {"name": " "}), ("x" * 65, {"name": "A"}), (" ", {})])
def test_a_refused_record_leaves_no_word(kg, name, arguments):
    kg.refused("desktop.use_new_word", name=name, verb="create", arguments=arguments)
    assert words(kg) == {}


def test_a_type_and_usual_properties_follow_a_rename_once_their_records_have(kg):
    def standing():
        return kg.read(set_types), [list(word.properties) for word in kg.read(read_vocabulary).words]

    for name in ("bog", "fen"):
        kg("desktop.define_kind", name=name, properties=["pH", "area"])
    bog, fen = (kg.entity(name, name, properties={"pH": "4", "note": "long " * 80}) for name in ("bog", "fen"))
    kg("desktop.set_property_type", name="pH", type="choice")
    kg("desktop.rename_property", ids=[bog], column="pH", to='a "b".c')
    halfway = ({"pH": "choice", 'a "b".c': "choice"}, [['a "b".c', "area"], ["pH", "area"]])
    assert (standing(), kg.read(lambda reader: renames.since(reader, 0))[0]) == (halfway, [])
    kg("desktop.rename_property", ids=[fen], column="pH", to='a "b".c')
    assert standing() == ({'a "b".c': "choice"}, [['a "b".c', "area"]] * 2)
    assert set(kg.read(lambda reader: renames.since(reader, 0))[0]) == {("property", "pH", 'a "b".c')}
    kg("desktop.undo")
    assert standing() == halfway


def test_a_word_is_erased_with_the_last_record_that_ever_bore_it(kg):
    for name in ("patient", "site", "once", "unused"):
        kg("desktop.define_kind", name=name)
    kg("desktop.define_relation", name="infected")
    going = [kg.entity(f"A {kind}", kind) for kind in ("patient", "site", "once")]
    staying = kg.entity("B", "once")
    kg("desktop.reclassify", id=staying, kind="site")
    kg.edge(going[0], "infected", staying)
    kg("desktop.change_word", name="patient", new_name="outpatient")
    kg("desktop.delete", ids=going)
    kg("desktop.erase", ids=going)
    assert set(words(kg)) == {"site", "once", "unused"}
    tables = ("changes", "steps", "step_parts", "own_words")
    left = kg.read(lambda reader: str([reader.db.execute(f"SELECT * FROM {name}").fetchall() for name in tables]))
    assert "patient" not in left
    assert "infected" not in left
    kg("desktop.undo")
    assert kinds(kg) == {"B": ("concept", "once")}
