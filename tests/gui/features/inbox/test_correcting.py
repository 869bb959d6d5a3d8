from tests.gui.choosing import pick
from tests.gui.features.inbox.test_proposals import adding, propose, show, titles


async def concepts(user, *names):
    return [(await user.do("create", kind="concept", name=name))["id"] for name in names]


async def test_an_edges_end_is_corrected_by_a_search(opened):
    async with opened() as user:
        entropy, wrong, _ = await concepts(user, "Entropy", "Hat", "Heat")
        await propose(user, {"kind": "add_edge", "source": entropy, "target": wrong, "relation": "extends"})
        await user.press("Ctrl+3", "E")
        await pick(user, user.front.ends["target",], "Another entity…")
        await user.type("Heat")
        await user.press("Return")
        assert user.front.ends["target",].currentText().startswith("Heat")
        await user.press("Ctrl+Return")
        assert user.edges() == {("Entropy", "extends", "Heat")}
        await show(user, "Rejected")
        assert user.sees("You accepted it with edits")


async def test_in_a_subgraph_an_edge_is_aimed_at_another_new_entity(opened):
    async with opened() as user:
        entities = [{"ref": name, "kind": "concept", "name": name} for name in ("Entropy", "Work", "Heat")]
        edges = [{"source": "Entropy", "target": "Work", "relation": "extends"}]
        await propose(user, {"kind": "add_subgraph", "entities": entities, "edges": edges})
        await user.press("Ctrl+3", "E")
        await pick(user, user.front.ends["edges", 0, "target"], "Heat (new)")
        await user.press("Ctrl+Return")
        assert user.edges() == {("Entropy", "extends", "Heat")}


async def test_a_deletion_and_a_change_of_kind_wait_until_they_are_opened(opened):
    async with opened() as user:
        ada, typo = await concepts(user, "Ada", "Typo")
        await propose(user, adding("Heat"), "Add")
        await propose(user, {"kind": "delete_record", "id": typo}, "Delete")
        await propose(user, {"kind": "change_kind", "id": ada, "to": "org"}, "Change")
        listed = (await user.open_tab("Proposals")).listing.list
        await user.click_row(listed, 0)
        await user.press("A")
        assert titles(user) == ["Delete", "Change"]
        await user.click_row(listed, 1)
        assert user.sees("This sends “Typo” to the trash")
        await user.press("A", "E")
        await pick(user, user.front.choices["to",], "person")
        await user.press("Ctrl+Return")
        assert (user.names(), (await user.do("get", id=ada))["kind"]) == (["Ada", "Heat"], "person")
