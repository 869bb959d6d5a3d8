import asyncio

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLabel

from khive_desktop.model.ontology import End
from tests.gui.choosing import pick
from tests.gui.user import SHIFT
from tests.waiting import until


async def add(user, **kinds):
    return [await user.do("create", kind=kind, name=name) for name, kind in kinds.items()]


async def offered_relations():
    menu = await until(QApplication.activePopupWidget)
    return [action.text().partition("\t")[0] for action in menu.actions() if action.isEnabled() and action.text()]


async def test_an_entity_is_made_where_the_canvas_was_double_clicked(opened):
    async with opened() as user:
        await user.push("Add an entity")
        await user.press("Return")
        assert user.sees("blank")
        await user.type("Entropy")
        await user.press("Return")
        assert user.inspector.record.name == "Entropy"
        await user.double_click(user.map.mouse_target, QPoint(120, 140))
        await user.type("entropy")
        assert user.sees("You already have “Entropy”")
        await user.press("Return")
        assert (user.spot("entropy") - QPoint(120, 140)).manhattanLength() <= 2


async def test_a_drag_offers_only_legal_relations_and_never_rewrites_an_edge(opened):
    async with opened() as user:
        ada, _ = await add(user, Ada="person", Acme="org")
        await user.drag(user.spot("Ada"), user.spot("Acme"), SHIFT)
        offered = await offered_relations()
        legal = user.bench.session.ontology.legal_relations(*(End("entity", kind) for kind in ("person", "org")))
        assert sorted(offered[:-1]) == sorted(relation.replace("_", " ") for relation in legal)
        assert "extends" not in offered
        await user.choose("owns")
        assert user.edges() == {("Ada", "owns", "Acme")}
        await user.drag(user.spot("Ada"), user.spot("Acme"), SHIFT)
        assert "owns" not in await offered_relations()
        await user.choose("In your own words")
        await user.type("founded")
        await user.press("Return")
        assert user.edges() == {("Ada", "owns", "Acme"), ("Ada", "founded", "Acme")}
        assert len(await user.do("neighbors", id=ada["id"])) == 2


async def test_linking_by_keyboard_finds_the_other_end_and_offers_the_other_direction(opened):
    async with opened() as user:
        await add(user, Shannon="person", Entropy="concept")
        await user.find("Shannon")
        await user.press("L")
        await user.type("entro")
        await user.press("Return", "End", "Return")
        assert user.edges() == {("Entropy", "introduced by", "Shannon")}


async def test_a_deleted_edge_can_be_drawn_again(opened):
    async with opened() as user:
        a, b = await add(user, Heat="concept", Entropy="concept")
        edge = await user.do("link", source_id=b["id"], target_id=a["id"], relation="extends")
        await user.do("delete", id=edge["id"])
        await user.drag(user.spot("Entropy"), user.spot("Heat"), SHIFT)
        await user.choose("extends")
        assert user.edges() == {("Entropy", "extends", "Heat")}


async def test_an_edge_is_edited_annotated_and_deleted(opened):
    async with opened() as user:
        a, b = await add(user, Heat="concept", Entropy="concept")
        edge = await user.do("link", source_id=b["id"], target_id=a["id"], relation="extends", metadata={"page": 3})
        await user.press("0")
        canvas, page = user.map.mouse_target, user.inspector.page
        await user.click(canvas, (user.spot("Heat") + user.spot("Entropy")) / 2)
        await user.fill(page.weight.edit, "lots")
        await user.press("Return")
        assert page.weight.refusal.isVisible()
        assert page.weight.edit.text() == "lots"
        await user.fill(page.weight.edit, "0,5")
        await user.fill(page.name.edit, "refines")
        await user.press("Return")
        await pick(user, page.relation, page.relation.itemText(page.relation.currentIndex() + 1))
        stored = await user.do("get", id=edge["id"])
        assert (stored["weight"], stored["metadata"]) == (0.5, {"page": 3, "labels": ["refines"]})
        assert stored["relation"] == page.relation.word != "extends"
        await user.push("Add a note…")
        await user.type("Says who?")
        await user.push("Add")
        assert len(user.view.graph.tie_edge) == 1
        assert page.notes.list.item(0).text() == "Says who?"
        await user.push("Delete")
        assert user.edges() == set()
        await user.push("Undo")
        assert len(user.view.graph.tie_edge) == 1


async def test_the_inspector_edits_an_entity(opened):
    async with opened() as user:
        await user.do("create", kind="person", name="Ada", properties={"born": 1815, "code": "007"})
        await user.find("Ada")
        page = user.inspector.page
        await user.press("F2")
        await user.type(" ")
        await user.press("Return")
        assert page.name.refusal.isVisible()
        await user.press("Esc", "Ctrl+A")
        await user.type("Ada Lovelace")
        await user.fill(page.tags.edit, 'maths, "one, two", maths')
        await user.push("Add a property")
        for text in ("died", "1852"):
            await user.type(text)
            await user.press("Return")
        await user.click_row(page.properties.table, 1, 1)
        await user.press("F2")
        await user.type("8")
        await user.press("Return")
        await user.click_row(page.properties.table, 0, 0)
        await user.press("Delete")
        ada = await user.record("Ada Lovelace")
        assert (ada.tags, ada.properties) == (["maths", "one, two"], {"code": "8", "died": 1852})
        assert user.sees("also: Ada")


async def test_typing_is_saved_to_its_own_record_when_the_selection_moves(opened):
    async with opened() as user:
        await add(user, Heat="concept", Entropy="concept")
        await user.find("Heat")
        await user.fill(user.inspector.page.text.edit, "Energy in transit")
        await user.do("create", kind="concept", name="Work")
        user.view.select([user.seq("Entropy")])
        await user.rest()
        assert [(await user.record(name)).description for name in ("Heat", "Entropy")] == ["Energy in transit", None]
        assert user.inspector.page.text.edit.text() == ""


async def test_the_context_menu_deletes_and_undo_and_redo_follow(sample):
    async with sample as user:
        await user.find("Charles Babbage")
        before = await user.contents()
        await user.click_node("Charles Babbage", button=Qt.MouseButton.RightButton)
        await user.choose("Delete")
        assert "Charles Babbage" not in user.names()
        await user.menu("Edit", "Undo: Delete “Charles Babbage”")
        assert await user.contents() == before
        await user.push("Redo")
        assert "Charles Babbage" not in user.names()


async def test_the_palette_runs_commands(sample):
    async with sample as user:
        await user.find(">colour tag")
        assert user.view.colouring == "tag"
        await user.find("qqqq")
        assert user.bench.search.results.item(0).text().startswith("Nothing matches")
        await user.press("Esc")
        assert user.map.canvas.hasFocus()


async def test_no_two_commands_share_a_shortcut_and_each_is_in_a_menu(sample):
    async with sample as user:
        actions = user.window.commands
        keys = [each for command in actions.commands for each in command.keys]
        assert len(keys) == len(set(keys))
        assert all(any(o.inherits("QMenu") for o in action.associatedObjects()) for action in actions.by_id.values())


async def test_markup_in_a_name_stays_text(opened):
    name = "<b>Tom</b> & <img src='x.png'>"
    async with opened() as user:
        await user.do("create", kind="person", name=name)
        await user.do("create", kind="person", name="Tom")
        await user.press("Ctrl+A", "M")
        showing = [label for label in user.window.findChildren(QLabel) if "<b>" in label.text()]
        assert showing
        assert all(label.textFormat() == Qt.TextFormat.PlainText for label in showing)


async def test_another_programs_write_shows_in_the_window(opened, kg):
    async with opened() as user:
        await asyncio.to_thread(kg.create, kind="person", name="Grace")
        await until(lambda: user.names() == ["Grace"])


async def test_keys_work_in_an_empty_store_and_beside_the_inspectors_own(opened):
    async with opened() as user:
        await user.press("N")
        await user.type("Heat")
        await user.press("Return")
        await user.do("update", id="Heat", properties={"unit": "joule"})
        await user.open_tab("Health")
        await user.find("Heat")
        assert user.map.isVisible()
        await user.press("Delete")
        assert user.names() == []


@pytest.mark.parametrize(
    ("typed", "keys", "relation", "words"),
    [
        ("contradicts", [], "links_to", "contradicts"),
        ("sup", [], "links_to", "sup"),
        ("", [], "links_to", "links to"),
        ("Supersedes", [], "supersedes", "supersedes"),
        ("derived_from", [], "derived_from", "derived from"),
        ("sup", ["Down"], "supersedes", "supersedes"),
    ],
)
async def test_a_relation_with_a_meaning_is_stored_only_if_it_was_chosen(opened, typed, keys, relation, words):
    async with opened() as user:
        new, _ = await add(user, New="document", Old="document")
        user.view.select([user.seq("New"), user.seq("Old")])
        user.map.setFocus()
        await user.press("L")
        await user.type(typed)
        await user.press(*keys, "Return")
        assert user.edges() == {("New", words, "Old")}
        assert [each["relation"] for each in await user.do("neighbors", id=new["id"])] == [relation]


async def test_the_inspector_changes_a_relation_only_on_enter(opened):
    async with opened() as user:
        a, b = await add(user, Heat="concept", Entropy="concept")
        edge = await user.do("link", source_id=b["id"], target_id=a["id"], relation="extends")
        user.view.select(user.view.graph.edges.seq)
        await user.rest()
        user.inspector.page.relation.setFocus()
        for typed, key, stored in (
            ("xyz", "Esc", "extends"),
            ("Part of", "Return", "part of"),
            ("mocks", "Return", "mocks"),
        ):
            await user.type(typed)
            await user.press(key)
            assert user.edges() == {("Entropy", stored, "Heat")}
        assert (await user.do("get", id=edge["id"]))["own_relation"] == "mocks"
