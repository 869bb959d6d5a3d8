import pytest

from tests.packs.client import AGENT

SECRET = "Zanzibarquokka"


def tables_holding(kg, word):
    def search(reader):
        names = [name for (name,) in reader.db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        rows = {name: repr(reader.db.execute(f'SELECT * FROM "{name}"').fetchall()).lower() for name in names}
        return [name for name, text in rows.items() if word.lower()[1:] in text]

    return kg.read(search)


def erase(kg, *ids):
    kg("desktop.delete", ids=list(ids))
    return kg("desktop.erase", ids=list(ids))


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
