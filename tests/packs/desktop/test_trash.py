import pytest

from tests.packs.client import AGENT
from tests.packs.desktop.traces import erase, tables_holding

SECRET = "Zanzibarquokka"


def undo_everything(kg):
    while any(
        step["kind"] in ("change", "reversal") and not step["undone"] and step["origin"] == "owner"
        for step in kg.history(limit=1000)["steps"]
    ):
        kg.undo()


def test_erasing_leaves_the_text_in_no_table_and_the_rest_can_still_be_undone(kg, store_path):
    other = kg.entity("Other")
    added = {"kind": "add_entity", "entity": {"kind": "concept", "name": SECRET}}
    kg.review(
        id=kg.propose(by=AGENT, title=f"Add {SECRET}", description=SECRET, changeset=added)["id"], decision="approve"
    )
    secret, twin = kg.get(id=SECRET)["id"], kg.entity(f"{SECRET} twin", description=SECRET)
    kg.note("A doubt", kg.edge(twin, "links_to", other, metadata={"labels": [SECRET]}))
    kg.edge(twin, "extends", secret, metadata={"why": SECRET})
    kg("desktop.merge", into_id=secret, from_ids=[twin])
    kg.update(id=secret, name="Renamed", tags=[SECRET])
    kg.undo()
    kg.redo()
    kg.proposal({"kind": "update_entity", "id": secret, "patch": {"description": SECRET}})
    kg("desktop.merge", into_id=other, from_ids=[secret])
    kg.undo(step=kg.last_step())
    assert {"entities", "changes", "events", "proposals", "steps"} <= set(tables_holding(kg, SECRET))

    assert erase(kg, secret)["log_emptied"]
    assert tables_holding(kg, SECRET) == []
    assert (kg.names(), kg.triples()) == (["Other"], [])
    assert "erased for good" in kg.refused("desktop.undo", step=kg.last_step()).reason
    undo_everything(kg)
    assert kg.names() == kg.items("note") == []
    assert tables_holding(kg, SECRET) == []


def test_an_imported_row_is_erased_with_what_its_source_said(kg, tmp_path):
    (tmp_path / "edges.csv").write_text(f"source,target,relation\nA,{SECRET},knows {SECRET}\nA,B,knows\n")
    kg.take(tmp_path / "edges.csv")
    kg.undo()
    kg.redo()
    erase(kg, kg.get(id=SECRET)["id"])
    assert tables_holding(kg, SECRET) == []
    kg.undo()
    assert kg.names() == []
    kg.redo()
    assert kg.names() == ["A", "B"]


@pytest.mark.parametrize("remove", [lambda kg, note: kg.delete(id=note, hard=True), lambda kg, note: kg.undo()])
def test_what_only_the_journal_holds_is_erased_by_its_id(kg, remove):
    note = kg.note(SECRET, kg.entity("Kept"))
    remove(kg, note)
    kg("desktop.erase", ids=[note])
    assert tables_holding(kg, SECRET) == []
    kg.refused("desktop.redo")


def test_only_what_is_in_the_trash_is_erased(kg):
    kept, merged = kg.entities("Kept", "Merged")
    kg("desktop.merge", into_id=kept, from_ids=[merged])
    assert "delete it first" in kg.refused("desktop.erase", ids=[kept]).reason
    assert "take the merge back" in kg.refused("desktop.erase", ids=[merged]).reason


def test_restoring_many_is_one_step(kg):
    ids = kg.entities("A", "B")
    kg.edge(ids[0], "extends", ids[1])
    kg("desktop.delete", ids=ids)
    assert kg("desktop.restore", ids=ids) == {"restored": 2}
    assert kg.triples() == [("A", "extends", "B")]
    kg.undo()
    assert kg.names() == []


def test_a_note_that_was_once_merged_does_not_come_back_with_the_merge(kg):
    kept, secret = kg.note("Moss likes shade"), kg.note(f"{SECRET} was here")
    kg.merge(kind="note", into_id=kept, from_id=secret, strategy="union")
    merge = kg.last_step()
    assert SECRET in kg.get(id=kept)["content"]
    kg.undo(step=merge)
    taking_back = kg.last_step()
    erase(kg, secret)
    assert "erased" in kg.refused("desktop.undo", step=taking_back).reason
    assert kg.get(id=kept)["content"] == "Moss likes shade"
    assert tables_holding(kg, SECRET) == []


def test_an_edit_made_while_merged_keeps_its_own_words(kg):
    long_text = "Moss likes shade. " * 30
    kept, secret = kg.note(long_text), kg.note(f"{SECRET} was here")
    kg.merge(kind="note", into_id=kept, from_id=secret, strategy="union")
    merge = kg.last_step()
    kg.update(id=kept, content="First line\n" + kg.get(id=kept)["content"])
    edit = kg.last_step()
    kg.undo(step=edit)
    kg.undo(step=merge)
    erase(kg, secret)
    assert tables_holding(kg, SECRET) == []
    assert tables_holding(kg, "First line") != []


def test_a_survivor_takes_its_merged_notes_with_it(kg):
    survivor, duplicate = kg.note("Plain"), kg.note(SECRET)
    kg.merge(kind="note", into_id=survivor, from_id=duplicate)
    assert kg.refused("desktop.erase", ids=[duplicate]).details["reason"] == "merged"
    erase(kg, survivor)
    assert tables_holding(kg, SECRET) == []


def test_the_other_groups_of_a_bulk_merge_can_still_be_taken_back(kg):
    first, secret, second, twin = kg.entities("First", SECRET, "Second", "Twin")
    groups = [[first, secret], [second, twin]]
    kg("desktop.merge_groups", groups=groups)
    step = kg.last_step()
    erase(kg, first)
    assert tables_holding(kg, SECRET) == []
    kg.undo(step=step)
    assert kg.names() == ["Second", "Twin"]


@pytest.fixture
def vault(tmp_path):
    (folder := tmp_path / "vault").mkdir()
    (folder / "Plain.md").write_text("See [[Shared idea]]")
    return folder


def compare(kg):
    return kg("desktop.compare_folder", id=kg("desktop.folders")["folders"][0]["id"])


def test_an_erased_file_leaves_neither_its_name_nor_its_placeholders(kg, vault):
    kg("desktop.add_folder", path=str(vault))
    page = vault / f"{SECRET} draft.md"
    page.write_text(f"On [[{SECRET} affair]] and [[Shared idea]]")
    compare(kg)
    page = page.rename(vault / f"{SECRET}.md")
    compare(kg)
    page.write_text(f"On [[{SECRET} affair]], [[{SECRET} sequel]] and [[Shared idea]]")
    compare(kg)
    entity = kg.get(id=SECRET)["id"]
    page.unlink()
    compare(kg)
    kg("desktop.erase", ids=[entity])
    assert tables_holding(kg, SECRET) == []
    assert kg.names() == ["Plain", "Shared idea"]


def test_an_erased_file_is_not_read_again_until_it_changes(kg, vault):
    page = vault / f"{SECRET}.md"
    page.write_text("Private")
    kg("desktop.add_folder", path=str(vault))
    erase(kg, kg.get(id=SECRET)["id"])
    (vault / "moved").mkdir()
    page = page.rename(vault / "moved" / page.name)
    assert "erased" in compare(kg)["passed_over"][0]["reason"]
    assert tables_holding(kg, SECRET) == []
    page.write_text("No longer private")
    compare(kg)
    assert SECRET in kg.names()


def test_both_copies_of_a_message_go(kg):
    kg("comm.send", to="scout", content=SECRET)
    erase(kg, kg.ids("message")[0])
    assert tables_holding(kg, SECRET) == []
