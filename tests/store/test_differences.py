"""The history grows with the edit, and not with the text that was edited."""

import random
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khive_desktop.model.differences import taken_back, way_back
from khive_desktop.store import changes, reversal
from khive_desktop.store.tables import NOTES, dumps


def prose(words, seed=1):
    draw = random.Random(seed)
    return " ".join("".join(draw.choices("etaoinshrdlü潮", k=draw.randint(2, 9))) for _ in range(words))


def scattered(text, places, word="EDITED"):
    words = text.split(" ")
    for place in range(places):
        words[(2 * place + 1) * len(words) // (2 * places)] = word
    return " ".join(words)


def history_bytes(kg):
    sql = "SELECT total(length(before)) + total(length(after)) + total(length(differences)) FROM changes"
    events = "SELECT total(length(payload)) FROM events"
    return kg.read(lambda reader: sum(reader.db.execute(each).fetchone()[0] for each in (sql, events)))


TEXT = prose(8000)
PIECES = st.lists(st.sampled_from(["a", "b", "\n", "🙂", "ab" * 20, TEXT[:90], TEXT[90:400]])).map("".join)


@given(PIECES, PIECES)
def test_the_way_back_always_leads_back(old, new):
    assert taken_back(new, way_back(old, new)) == old


@pytest.mark.parametrize("old", [TEXT, "word " * 10_000, "The same line, again and again.\n" * 2000], ids=len)
@pytest.mark.parametrize("places", [1, 2, 30])
def test_scattered_edits_cost_what_they_changed(old, places):
    for was, now in ((old, scattered(old, places)), (scattered(old, places), old)):
        assert len(dumps(list(way_back(was, now)))) < 120 * places


def test_a_passage_that_is_added_or_cut_between_other_edits_costs_no_more_than_itself():
    longer = "Start " + TEXT[:20_000] + prose(500, seed=2) + TEXT[20_000:] + " end"
    assert len(dumps(list(way_back(TEXT, longer)))) < 100
    assert len(dumps(list(way_back(longer, TEXT)))) < len(longer) - len(TEXT) + 100


def edit_note(kg, _):
    note = kg.note(TEXT)
    return lambda text: kg.update(id=note, content=text)


def edit_description(kg, _):
    entity = kg.entity("Long", description=TEXT)
    return lambda text: kg.update(id=entity, description=text)


def edit_property(kg, _):
    entity = kg.entity("Long", properties={"abstract": TEXT, "rows": list(range(2000))})
    return lambda text: kg.update(id=entity, properties={"abstract": text})


def edit_page(kg, _):
    links = " ".join(f"[[Topic {number}]]" for number in range(100))
    page = kg("desktop.save_page", name="Long", text=f"{TEXT} {links}")["entity"]["id"]
    return lambda text: kg("desktop.save_page", id=page, text=f"{text} {links} [[Topic {len(text)}]]")


def edit_file(kg, folder):
    (folder / "Long.md").write_text(TEXT, "utf-8")
    added = kg("desktop.add_folder", path=str(folder))["folder"]

    def edit(text):
        (folder / "Long.md").write_text(text, "utf-8")
        kg("desktop.compare_folder", id=added["id"])

    return edit


@pytest.mark.parametrize("road", [edit_note, edit_description, edit_property, edit_page, edit_file])
def test_each_road_stores_only_the_edit_and_is_taken_back_exactly(kg, tmp_path, road):
    edit = road(kg, tmp_path)
    states, steps, size = [], [], history_bytes(kg)
    for number in range(1, 5):
        states.append(kg.contents())
        edit(scattered(TEXT, 3, "x" * number))
        steps.append(kg.last_step())
    assert history_bytes(kg) - size < 4 * 3000
    for step, state in zip(steps[::-1], states[::-1], strict=True):
        # The verb would refuse a step of a folder that is still watched.
        kg.write_unchecked(partial(reversal.reverse, ontology=kg.registry.runtime.ontology, step_id=step))
        assert kg.contents() == state


def versions(kg, note):
    seq = kg.read(lambda reader: reader.with_id(NOTES, note).seq)
    found = kg.read(lambda reader: list(changes.of_row(reader, seq)))[::-1]
    return seq, [(each.change.before["content"], (each.change.after or {}).get("content")) for each in found]


def test_every_version_is_read_back_through_a_removal_and_a_short_text(kg):
    texts = [TEXT, scattered(TEXT, 1), "short", scattered(TEXT, 2), scattered(TEXT, 3), scattered(TEXT, 4)]
    note = kg.note(TEXT)
    steps = []
    for text in texts[1:]:
        kg.update(id=note, content=text)
        steps.append(kg.last_step())
    kg.delete(id=note, hard=True)
    for place, step in enumerate(steps):
        (entry,) = kg.read(lambda reader, step=step: list(changes.entries(reader, "step = ?", step)))
        assert [entry.change.before["content"], entry.change.after["content"]] == texts[place : place + 2]


def test_an_older_edit_of_one_key_is_taken_back_under_later_edits_of_another(kg):
    entity = kg.entity("Long", properties={"abstract": TEXT, "year": 1})
    kg.update(id=entity, properties={"year": 2})
    year = kg.last_step()
    kg.update(id=entity, properties={"abstract": scattered(TEXT, 2)})
    first = kg.last_step()
    kg.update(id=entity, properties={"abstract": scattered(TEXT, 3)})
    second = kg.last_step()
    kg.undo(step=year)
    assert kg.get(id=entity)["properties"] == {"abstract": scattered(TEXT, 3), "year": 1}
    assert kg.refused("desktop.undo", step=first).details["step"] == second


def test_the_changes_around_a_deleted_one_stay_whole(kg):
    texts = [TEXT, *(scattered(TEXT, places) for places in (1, 2, 3, 4))]
    note = kg.note(TEXT)
    for text in texts[1:]:
        kg.update(id=note, content=text)
    seq, before = versions(kg, note)
    doomed = kg.last_step() - 1
    kg.write_unchecked(lambda tx: changes.rewrite(tx, seq, lambda each: None if each.step == doomed else each.change))
    assert versions(kg, note)[1] == [*before[:2], before[3]]


def test_a_difference_without_its_base_is_refused(kg):
    note = kg.note(TEXT)
    kg.update(id=note, content=scattered(TEXT, 1))
    kg.write_unchecked(lambda tx: tx.db.execute("UPDATE notes SET content = 'Moved. ' || content"))
    assert kg.refused("desktop.undo").details["reason"] == "history_lost"
