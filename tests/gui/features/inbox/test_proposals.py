from khive_desktop import Identity
from khive_desktop.gui.features.inbox.proposals.batches import Batch
from khive_desktop.model.steps import Origin
from tests.gui.choosing import pick
from tests.gui.user import SHIFT


def titles(user):
    return [item.title for item in user.proposals.listing.model.items if not isinstance(item, Batch)]


async def show(user, scope):
    user.proposals.scope.setCurrentText(scope)
    await user.rest()


async def propose(user, changeset, title="A change", by="scout"):
    params, agent = (
        {"title": title, "description": "A reason", "changeset": changeset},
        Identity(actor_id=by, origin=Origin.AGENT),
    )
    made = await user.bench.session.registry.dispatch_with_identity("propose", params, agent)
    await user.rest()
    return made["id"]


def adding(name):
    return {"kind": "add_entity", "entity": {"kind": "concept", "name": name}}


async def test_approving_applies_and_undo_reopens(sample):
    async with sample as user:
        await user.press("Ctrl+3")
        assert user.sees("Adds an entity")
        await user.press("A")
        assert "Margaret Hamilton" in user.names()
        assert not user.sees("failed")
        assert len(titles(user)) == 5
        await user.press("Ctrl+Z")
        assert "Margaret Hamilton" not in user.names()
        assert len(titles(user)) == 6


async def test_rejecting_changes_nothing_and_moves_on(sample):
    async with sample as user:
        before = await user.contents()
        await user.press("Ctrl+3")
        first, second, *_ = titles(user)
        await user.press("R")
        assert user.proposals.shown.title == second
        await show(user, "Rejected")
        assert titles(user) == [first]
        assert user.sees("You rejected")
        assert await user.contents() == before


async def test_a_failure_is_foretold_and_stays_with_its_cause_until_it_is_rejected(sample):
    async with sample as user:
        before, pane = await user.contents(), user.proposals
        await user.press("Ctrl+3", "End")
        assert user.sees("This would fail. Person extends person is not allowed")
        await user.press("A")
        assert user.sees("it failed and changed nothing. Person extends person is not allowed")
        assert not pane.decisions.accept.isVisible()
        assert await user.contents() == before
        await user.push("Reject")
        assert len(titles(user)) == 5


async def test_every_kind_of_change_is_described_drawn_and_leads_to_its_records(sample):
    async with sample as user:
        await user.press("Ctrl+3", "Down")
        sketch = user.proposals.page.picture.sketch
        assert [arrow.label for arrow in sketch.arrows if arrow.look == "ghost"] == ["contains"]
        assert {dot.name for dot in sketch.dots if dot.look == "touched"} == {"MIT", "Sketchpad"}
        assert any(dot.look == "near" for dot in sketch.dots)
        for headline in ("Edits an entity", "Merges two entities", "Adds a note"):
            await user.press("Down")
            assert user.sees(headline)
        await user.press("Up")
        await user.push("A. M. Turing (person)")
        assert user.map.isVisible()
        assert user.inspector.record.name == "A. M. Turing"


async def test_it_warns_of_a_look_alike_and_of_a_later_edit(opened):
    async with opened() as user:
        entropy = await user.do("create", kind="concept", name="Entropy", description="Old")
        await propose(user, adding("entropy"))
        await propose(user, {"kind": "update_entity", "id": entropy["id"], "patch": {"description": "Theirs"}})
        await user.press("Ctrl+3")
        assert user.sees("looks like “Entropy”")
        await user.press("Down")
        assert not user.sees("was edited after")
        await user.do("update", id=entropy["id"], description="Mine")
        assert user.sees("“Entropy” was edited after this was proposed")
        assert user.sees("Mine")


async def test_batches_are_by_agent_and_decisions_work_on_many(opened):
    async with opened() as user:
        for name, agent in zip("ABCDE", ["scout", "clerk"] * 3, strict=False):
            await propose(user, adding(name), name, agent)
        listed = (await user.open_tab("Proposals")).listing.list
        assert titles(user) == list("ACEBD")
        await user.click_row(listed, 0)
        assert user.sees("3 selected")
        await user.press("C")
        await user.type("Source?")
        await user.press("Ctrl+Return")
        await user.click_row(listed, 2)
        assert user.sees("Source?")
        await user.click_row(listed, 0)
        await user.press("A")
        assert (user.names(), titles(user)) == (list("ACE"), list("BD"))
        await user.click_row(listed, 1)
        await user.click_row(listed, 2, modifiers=SHIFT)
        await user.press("X")
        await user.type("Add descriptions")
        await user.press("Ctrl+Return")
        await show(user, "Changes requested")
        assert titles(user) == list("BD")
        await user.press("Ctrl+Z", "Ctrl+Z")
        assert user.names() == []


async def test_edit_and_approve_applies_the_reviewers_version(opened):
    async with opened() as user:
        parent = await propose(user, adding("Entrpy"))
        await user.press("Ctrl+3", "E")
        await user.type("Entropy")
        await user.press("Ctrl+Return")
        assert (user.names(), titles(user)) == (["Entropy"], [])
        await show(user, "Applied")
        assert user.proposals.shown.parent_id == parent


async def test_in_a_subgraph_a_part_is_unticked_and_stored_entities_are_swapped_in(opened):
    async with opened() as user:
        for name in ("Attention", "Neural network"):
            await user.do("create", kind="concept", name=name)
        names = ("attention", "Heads", "Hype", "Deep model")
        await propose(
            user,
            {
                "kind": "add_subgraph",
                "entities": [{"ref": name, "kind": "concept", "name": name} for name in names],
                "edges": [{"source": name, "target": "attention", "relation": "extends"} for name in names[1:]],
                "notes": [{"kind": "reference", "content": f"On {name}", "annotates": [name]} for name in names[1:3]],
            },
        )
        page = (await user.open_tab("Proposals")).page
        hype = next(
            box for dot, box in zip(page.picture.sketch.dots, page.picture.boxes, strict=True) if dot.name == "Hype"
        )
        await user.click(page.picture, hype.center().toPoint())
        await user.push("Use mine")
        await user.click_row(page.parts, 3, 1)
        await user.push("Use an entity that I have…")
        await user.type("neural")
        await user.press("Return")
        await user.push("Approve as edited")
        assert user.names() == ["Attention", "Heads", "Neural network", "On Heads"]
        assert user.edges() == {
            ("Heads", "extends", "Attention"),
            ("Neural network", "extends", "Attention"),
            ("On Heads", "annotates", "Heads"),
        }


async def test_an_edit_is_kept_while_looking_elsewhere_and_counts_in_a_batch(opened):
    async with opened() as user:
        await user.do("create", kind="concept", name="Heat")
        entities = [{"ref": name, "kind": "concept", "name": name} for name in ("heat", "Entropy")]
        edges = [{"source": "Entropy", "target": "heat", "relation": "extends"}]
        await propose(user, {"kind": "add_subgraph", "entities": entities, "edges": edges})
        await propose(user, adding("Work"))
        listed = (await user.open_tab("Proposals")).listing.list
        await user.push("Use mine")
        await user.click_row(listed, 2)
        await user.press("E", "Esc")
        assert user.front is user.window
        await user.click_row(listed, 0)
        await user.press("A")
        assert (user.names(), user.edges()) == (["Entropy", "Heat", "Work"], {("Entropy", "extends", "Heat")})


async def test_a_proposal_is_aimed_at_the_survivor_of_a_merge(opened):
    async with opened() as user:
        a, old, new = [(await user.do("create", kind="concept", name=name))["id"] for name in ("A", "Old", "New")]
        await propose(user, {"kind": "add_edge", "source": a, "target": old, "relation": "extends"})
        await user.do("desktop.merge", into_id=new, from_ids=[old])
        await user.press("Ctrl+3")
        assert user.sees("“Old” has been merged into “New”, which is used in its place.")
        await user.press("A")
        assert user.edges() == {("A", "extends", "New")}


def flags(user):
    model = user.proposals.listing.model
    return {model.row(line).text: model.row(line).aside for line in range(model.rowCount()) if model.row(line).aside}


async def test_the_list_flags_what_needs_a_closer_look(opened):
    async with opened() as user:
        names = ("Mira Okafor", "M. Okafor", "Jonas Lindqvist", "Mira Okafar")
        mira, short, jonas, other = [(await user.do("create", kind="person", name=name))["id"] for name in names]
        await user.do("link", source_id=mira, target_id=jonas, relation="links_to")
        await user.do("desktop.not_duplicates", ids=[mira, other])
        for title, changeset in {
            "Sound": {"kind": "merge_entities", "into": mira, "from": short},
            "Unalike": {"kind": "merge_entities", "into": mira, "from": jonas},
            "Told apart": {"kind": "merge_entities", "into": mira, "from": other},
            "Again": {"kind": "add_edge", "source": mira, "target": jonas, "relation": "links_to"},
            "Illegal": {"kind": "add_edge", "source": mira, "target": jonas, "relation": "extends"},
            "Late": {"kind": "update_entity", "id": jonas, "patch": {"description": "Theirs"}},
        }.items():
            await propose(user, changeset, title)
        await user.do("update", id=jonas, description="Mine")
        await user.open_tab("Proposals")
        assert flags(user) == {
            "Unalike": "Doubtful",
            "Told apart": "Doubtful",
            "Again": "Repeat",
            "Illegal": "Would fail",
            "Late": "Outdated",
        }


async def test_a_selection_is_tried_in_order_and_its_troubles_are_left_out_and_rejected_with_a_reason(opened):
    async with opened() as user:
        for title, name in (("First", "Entropy"), ("Second", "Work"), ("Again", "entropy")):
            await propose(user, adding(name), title)
        await user.press("Ctrl+3", "Ctrl+A")
        assert (user.sees("1 of them should be looked at"), flags(user), user.names()) == (True, {}, [])
        await user.push("Leave out that one")
        await user.push("Approve 2")
        assert (user.names(), flags(user)) == (["Entropy", "Work"], {"Again": "Look-alike"})
        await user.press("Shift+R")
        await user.type("Search first")
        await user.press("Ctrl+Return")
        await show(user, "Rejected")
        assert (titles(user), user.sees("Search first")) == (["Again"], True)


async def test_a_batch_shows_differences_and_leaves_out_what_removes_or_is_doubted_until_it_is_opened(opened):
    async with opened() as user:
        tides = await user.do("create", kind="concept", name="Tides", tags=["mine"])
        mark, mary = [(await user.do("create", kind="person", name=n))["id"] for n in ("Mark Smith", "Mary Smith")]
        await propose(user, {"kind": "update_entity", "id": tides["id"], "patch": {"tags": ["sea"]}}, "Tidy the tags")
        await propose(user, {"kind": "merge_entities", "into": mark, "from": mary}, "One author")
        await propose(user, {"kind": "update_entity", "id": mark, "patch": {"properties": {"born": 1970}}}, "A year")
        await propose(user, adding("Entropy"), "A concept")
        await user.press("Ctrl+3", "Ctrl+A")
        assert flags(user) == {"Tidy the tags": "Removes", "One author": "Doubtful"}
        assert user.sees("2 are left out until you open them")
        assert user.sees("Left out. This removes the tag “mine” from “Tides”")
        assert user.sees("1970")
        await user.push("Approve 2")
        assert titles(user) == ["Tidy the tags", "One author"]
        await user.press("A")
        assert titles(user) == ["Tidy the tags", "One author"]

        await user.push("Open Tidy the tags")
        assert user.sees("A reason")
        await user.press("Ctrl+A")
        await user.push("Approve 1")
        assert (titles(user), (await user.record("Tides")).tags) == (["One author"], ["sea"])


async def test_an_edge_is_turned_round_by_choosing_among_the_relations_that_fit(opened):
    async with opened() as user:
        ada = await user.do("create", kind="person", name="Ada")
        notes = await user.do("create", kind="document", name="Notes")
        await propose(
            user, {"kind": "add_edge", "source": ada["id"], "target": notes["id"], "relation": "introduced_by"}
        )
        await user.press("Ctrl+3", "E")
        box = user.front.choices["relation",]
        assert (box.currentText(), box.findText("extends")) == ("introduced by (does not fit these ends)", -1)
        await pick(user, box, "introduced by, the other way round")
        await user.push("Approve")
        assert user.edges() == {("Notes", "introduced by", "Ada")}


async def test_a_subgraphs_notes_are_shown_whole_and_its_relations_follow_the_kinds_chosen(opened):
    async with opened() as user:
        text = "A long thought. " * 40 + "And its end."
        entities = [{"ref": name, "kind": "concept", "name": name} for name in ("Engine", "Society")]
        edges = [{"source": "Engine", "target": "Society", "relation": "extends"}]
        notes = [{"kind": "insight", "content": text}]
        await propose(user, {"kind": "add_subgraph", "entities": entities, "edges": edges, "notes": notes})
        await user.press("Ctrl+3")
        assert user.sees(text)
        await user.press("E")
        choices = user.front.choices
        await pick(user, choices["entities", 0, "kind"], "person")
        await pick(user, choices["entities", 1, "kind"], "org")
        await pick(user, choices["edges", 0, "relation"], "owns")
        await user.push("Approve")
        assert user.edges() == {("Engine", "owns", "Society")}


async def test_the_list_has_the_keyboard_after_an_edit_and_skipping_goes_round(opened):
    async with opened() as user:
        for name in "ABC":
            await propose(user, adding(name), name)
        pane = await user.open_tab("Proposals")
        await user.push("Edit…")
        await user.press("Esc")
        assert pane.listing.list.hasFocus()
        await user.push("Edit…")
        await user.push("Approve")
        assert pane.listing.list.hasFocus()
        await user.press("S")
        assert pane.shown.title == "C"
        await user.press("S", "A")
        assert user.names() == ["A", "B"]


async def test_in_half_a_window_the_rare_decisions_are_in_a_menu_and_keep_their_keys(sample):
    async with sample as user:
        user.window.resize(1280, 720)
        pane = user.tab("Proposals").open(beside=True)
        await user.rest()
        assert pane.listing.is_stacked
        await user.push("More decisions")
        await user.choose("Comment")
        await user.type("Source?")
        await user.press("Ctrl+Return")
        assert user.sees("Source?")
        await user.press("X")
        assert user.sees("Request changes to")
