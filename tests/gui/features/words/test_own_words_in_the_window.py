from khive_desktop.gui.features.map.drawing.legend import Legend
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.rows import ASIDE
from tests.gui.access.faults import faults_of
from tests.gui.choosing import pick


def words_of(user):
    return [word.name for word in user.view.graph.vocabulary.words]


async def link(user, names, typed):
    user.view.select([user.seq(name) for name in names])
    user.map.setFocus()
    await user.press("L")
    if len(names) == 1:
        await user.push("Link it to itself")
    await user.type(typed)
    await user.press("Return")


def edge_rows(user):
    listed = user.inspector.page.edges.list
    return [listed.item(row).data(ASIDE) for row in range(listed.count())]


async def test_words_are_made_by_typing_them_and_every_edge_can_be_picked(opened):
    async with opened() as user:
        await user.push("Add an entity")
        await user.type("Oikos")
        await user.press("Tab")
        await user.type("Journal")
        await user.press("Return")
        assert (await user.record("Oikos")).own_kind == "Journal"
        await user.do("create", kind="document", name="Moss")
        await user.find("Moss")
        user.inspector.page.entity_kind.setFocus()
        await user.type("field study")
        await user.press("Return")
        moss = await user.record("Moss")
        assert (moss.kind, moss.own_kind) == ("document", "field study")
        legend = Legend.of(user.view.scene, theme.current())
        assert len({entry.colour for entry in legend.entries}) == 2

        await link(user, ["Moss", "Oikos"], "cites")
        await link(user, ["Moss", "Oikos"], "contradicts")
        await user.do("desktop.change_word", name="cites", inverse="cited by")
        await link(user, ["Moss", "Oikos"], "cited b")
        await link(user, ["Moss"], "cit")
        await link(user, ["Moss"], "corrects")
        assert words_of(user) == ["cites", "contradicts", "corrects", "field study", "Journal"]
        assert user.edges() == {
            *(("Moss", "cites", "Oikos"), ("Moss", "contradicts", "Oikos"), ("Oikos", "cites", "Moss")),
            *(("Moss", "cites", "Moss"), ("Moss", "corrects", "Moss")),
        }
        await user.find("kind:journal Oikos")
        assert sorted(edge_rows(user)) == ["← cited by", "← contradicts", "→ cites"]

        user.map.setFocus()
        await user.press("Esc", "0")
        canvas = user.map.canvas
        seqs = user.view.graph.edges.seq.tolist()
        assert {("edge", seq) for seq in seqs} <= canvas.labels.keys()
        for seq in seqs:
            await user.click(user.map.mouse_target, user.map.screen_point(seq))
            assert user.view.selection == (seq,)

        user.view.select(seqs[:1])
        await user.rest()
        user.inspector.page.relation.setFocus()
        step = user.bench.session.standing.undo.id
        await user.type("cor")
        await user.press("Down", "Return")
        assert (user.inspector.record.own_relation, user.bench.session.standing.undo.id) == ("corrects", step + 1)
        await user.type("links to")
        await user.press("Esc")
        user.map.setFocus()
        await user.rest()
        assert (user.inspector.record.own_relation, user.inspector.page.relation.word) == ("corrects", "corrects")


async def test_the_dialog_changes_merges_and_removes_and_each_is_undone(opened):
    async with opened() as user:
        for kind in ("jornal", "venue"):
            await user.do("desktop.define_kind", name=kind)
            await user.do("create", kind=kind, name=f"A {kind}")
        before = await user.contents()
        await user.menu("Curate", "Kinds and relations")
        dialog = user.front
        page = dialog.page
        await user.fill(page.name.edit, "person")
        await user.push("Close")
        assert user.front is dialog
        assert user.sees("built-in kind")
        await user.fill(page.name.edit, "journal")
        await user.press("Return")
        await user.fill(page.usual.edit, "issn, publisher")
        await pick(user, page.colour, "red")
        assert not list(faults_of(dialog, set()))
        await user.push("Icon")
        assert not list(faults_of(user.front, set()))
        user.front.search.setFocus()
        await user.type("book open")
        await user.press("Return")
        word = user.view.graph.vocabulary.kind("journal")
        assert word[2:9] == ("journal", "concept", None, False, "#d5483f", "book-open", ["issn", "publisher"])
        await user.click_row(dialog.listing.list, 1)
        await user.push("Merge into…")
        await user.push("Merge")
        assert (words_of(user), (await user.record("A venue")).own_kind) == (["journal"], "journal")
        await user.push("Remove")
        assert user.sees("no words of your own")
        await user.push("Undo")
        await user.push("Close")

        await user.find("A venue")
        fields = user.inspector.page.usual.fields
        assert list(fields) == ["Property issn", "Property publisher"]
        await user.fill(fields["Property issn"], "0030-1299")
        await user.press("Tab")
        await user.type("Wiley")
        await user.press("Return")
        assert (await user.record("A venue")).properties == {"issn": "0030-1299", "publisher": "Wiley"}
        assert not user.inspector.page.usual.isVisible()
        for _ in range(7):
            await user.menu("Edit", "Undo")
        assert (await user.contents(), words_of(user)) == (before, ["jornal", "venue"])


async def test_review_shows_a_proposed_word_and_the_reviewer_may_type_another(opened):
    async with opened() as user:
        changeset = {
            "kind": "add_subgraph",
            "new_kinds": [{"name": "habitat"}],
            "new_relations": [{"name": "borders", "symmetric": True}],
            "entities": [{"ref": name, "kind": "habitat", "name": name} for name in ("Bog", "Fen")],
            "edges": [{"source": "Bog", "relation": "borders", "target": "Fen"}],
        }
        await user.do("propose", title="Wetlands", description="Why not", changeset=changeset)
        await user.open_tab("Proposals")
        assert user.sees("This adds to your relations: “borders”, symmetric.")
        await user.press("E")
        user.front.choices["edges", 0, "relation"].setFocus()
        await user.type("drains into")
        await user.push("Approve")
        assert (words_of(user), user.edges()) == (["drains into", "habitat"], {("Bog", "drains into", "Fen")})
