"""A store that a released version wrote opens whole, and still undoes. Never remake or edit these files."""

import asyncio
import json

import pytest

from khive_desktop.model.records import is_live
from khive_desktop.store import arrays, file, schema, text_index
from khive_desktop.store.tables import CHOICE_TABLES, ENTITIES, NOTES
from tests.store.released.making import FOLDER, PASSPHRASE, opened, outline, row_counts

RENAMED_TABLES = {"embedding_model": "engines", "unembedded": "to_embed"}
STORES = sorted(FOLDER.glob("format-*.khive"))


@pytest.fixture(params=STORES, ids=lambda path: path.stem)
def released(request, tmp_path):
    (path := tmp_path / "old.khive").write_bytes(request.param.read_bytes())
    return path, json.loads(request.param.with_suffix(".json").read_text("utf-8"))


@pytest.fixture
def old(released):
    path, record = released
    with opened(path, file.find_key(path, record["recovery_key"])) as kg:
        yield kg, record


def as_then(now, then):
    """A later version may add fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_then(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def test_there_is_a_store_of_each_earlier_format():
    assert {path.stem for path in STORES} >= {f"format-{number}" for number in range(1, len(schema.MIGRATIONS))}


def test_its_passphrase_still_leads_to_its_key(released):
    path, record = released
    assert file.find_key(path, PASSPHRASE).recovery_key == record["recovery_key"]


def test_it_keeps_every_row_and_answers_as_it_did(old):
    kg, record = old
    now = kg.read(row_counts)
    counts = {name: now[name if name in now else RENAMED_TABLES[name]] for name in record["rows"]}
    # The audit rows of the recorded calls were written after the count.
    assert counts.pop("events") >= record["rows"].pop("events")
    counts["provenance"] += sum(now[table.name] for table in CHOICE_TABLES)
    # The upgrade cuts a run of inserts where it holds rows of several tables.
    assert counts.pop("changes") >= record["rows"].pop("changes")
    assert counts == record["rows"]
    for verb, params, answer in record["answers"]:
        assert as_then(kg(verb, **params), answer) == answer, (verb, params)
    assert kg.read(lambda reader: arrays.read_view_state(reader, arrays.OVERVIEW)).xy.tolist() == [[1.5, -2], [3, 4]]


def test_its_indexes_and_its_queue_go_on_working(old):
    kg, _ = old
    assert asyncio.run(kg.registry.runtime.reindex()) == 1
    assert kg.search(kind="entity", query="zurich")[0]["title"] == "Zürich"
    assert kg.search(kind="entity", query="enigne lacitylana")[0]["title"] == "Analytical Engine"
    assert kg.search(kind="note", query="潮汐")[0]["source"] == "text"


def test_its_steps_undo_as_they_did_and_redo(old):
    kg, record = old
    before = kg.contents()
    for name, left in record["undoing"]:
        assert [kg.undo()["name"], outline(kg)] == [name, left]
    for _ in record["undoing"]:
        kg.redo()
    assert kg.contents() == before


def test_its_words_are_indexed_again_as_a_new_store_would(old):
    kg, _ = old
    for table in (ENTITIES, NOTES):
        live = filter(is_live, kg.read(lambda reader, table=table: reader.select(table)))
        sql = f"SELECT rowid, name, body FROM {table.name}_text"
        rows = kg.read(lambda reader, sql=sql: reader.db.execute(sql).fetchall())
        held = {seq: [name.split(), body.split()] for seq, name, body in rows}
        assert held == {node.seq: [part.split() for part in text_index.document(node)] for node in live}


def test_a_table_that_it_imported_continues(old, tmp_path):
    kg, _ = old
    before = kg.names()
    table = tmp_path / "people.csv"
    table.write_text("id,name,kind,born\n1,Ada Lovelace,person,1815\n2,A. Lovelace,person,\n3,Hal,person,\n")
    assert kg.take(table)["entities"]["unchanged"] == 2
    table.write_text("id,name,kind,born\n1,Ada Lovelace,person,1816\n2,A. Lovelace,person,\n3,Ivy,person,\n")
    kg.take(table)
    assert (kg.names(), kg.get(id="Ada Lovelace")["properties"]["born"]) == (sorted([*before, "Hal", "Ivy"]), "1816")
    kg.undo()
    kg.undo()
    assert kg.names() == before
