"""An unbroken spell of typing is one step, and everyone still hears of each save."""

import asyncio

from khive_desktop.store import journal, spells
from tests.store.test_differences import TEXT, history_bytes


def save(kg, page, text, spell="typing"):
    return kg("desktop.save_page", id=page, text=text, spell=spell)


def names(kg):
    return [step["name"] for step in kg.history()["steps"]]


def text_of(kg, page):
    return kg("desktop.page", id=page)["pages"][0]["text"]


def test_a_spell_is_undone_and_redone_as_one_with_the_links_that_came_and_went(kg):
    page = kg("desktop.save_page", name="Diary", text=TEXT + " [[Sun]]")["entity"]["id"]
    before = kg.contents()
    for ending in ("[[M]]", "[[Moon]] [[Sun]]", "[[Moon]]", "[[M]] [[Moon]] rises"):
        save(kg, page, f"{TEXT} {ending}")
    after = kg.contents()
    assert names(kg) == ["Edit the page “Diary”", "Write the page “Diary”"]
    kg.undo()
    assert kg.contents() == before
    kg.redo()
    assert kg.contents() == after


def test_a_new_page_and_its_first_spell_are_one_step(kg):
    page = kg("desktop.save_page", name="Untitled", text="A", spell="typing")["entity"]["id"]
    first = kg.last_step()
    kg("desktop.save_page", id=page, name="Diary", text="A day", spell="typing")
    assert names(kg) == ["Write the page “Diary”"]
    kg.undo(step=first)
    assert kg.contents() == {}


def test_a_long_spell_keeps_only_where_it_led(kg):
    page = kg("desktop.save_page", name="Diary", text=TEXT)["entity"]["id"]
    for number in range(20):
        save(kg, page, f"{TEXT} {number}")
    assert kg.read(lambda reader: journal.rows_changed(reader, journal.latest_id(reader))) == 1
    assert history_bytes(kg) < 6000


def test_what_breaks_a_spell(kg, monkeypatch):
    page, other = (kg("desktop.save_page", name=name, text="0")["entity"]["id"] for name in ("Diary", "Other"))
    save(kg, page, "1")
    kg.entity("Between")
    save(kg, page, "2")
    save(kg, other, "x")
    save(kg, page, "3")
    save(kg, page, "4", spell="another")
    save(kg, page, "5", spell=None)
    save(kg, page, "6", spell=None)
    save(kg, page, "7")
    monkeypatch.setattr(spells, "PAUSE_MICROS", 0)
    save(kg, page, "8")
    seen = []
    for _ in range(10):
        kg.undo()
        seen.append(text_of(kg, page))
    assert "".join(seen) == "7654322110"


def test_a_follower_of_the_journal_hears_of_every_save(kg):
    page = kg("desktop.save_page", name="Diary", text="0")["entity"]["id"]
    heard = []
    kg.registry.runtime.store.changed.connect(heard.append)

    async def type_on():
        for text in "123":
            await kg.registry.dispatch("desktop.save_page", {"id": page, "text": text, "spell": "typing"})

    asyncio.run(type_on())
    note = kg("desktop.page", id=page)["pages"][0]["note_id"]
    assert [changed.note_ids for changed in heard] == [(note,)] * 3
    (late,) = kg.read(lambda reader: journal.changed_since(reader, heard[0].step.id))
    assert late == heard[-1]
