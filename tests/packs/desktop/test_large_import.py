"""An import of more rows than it holds at once."""

import asyncio
import uuid
from itertools import islice

import pytest

from khive_desktop.host.boot import boot
from khive_desktop.model.errors import Cancelled, NoRoom
from khive_desktop.model.steps import Author
from khive_desktop.model.values import new_ids
from khive_desktop.packs.desktop.transfer import verbs as transfer
from khive_desktop.runtime.pack import reporting_progress
from khive_desktop.store.checking import faults_of_rows
from khive_desktop.store.transaction import BATCH_ROWS, unwatched
from tests.packs.client import pick
from tests.packs.desktop.reports import fates
from tests.waiting import until

SIZE = BATCH_ROWS + 500


@pytest.fixture
def files(tmp_path):
    """A chain, whose last two rows say the first link again: once as it was, and once from its other end."""
    nodes, edges = tmp_path / "nodes.csv", tmp_path / "edges.csv"
    nodes.write_text("id,name,colour\n" + "".join(f"{n},Bead {n},shade{n}x\n" for n in range(SIZE)))
    links = "".join(f"{n},{n + 1},undirected,{n}\n" for n in range(SIZE - 1))
    edges.write_text(f"source,target,type,at\n{links}0,1,undirected,late\n1,0,undirected,back\n")
    return nodes, edges


def faults(kg):
    return [fault for found in kg.read(lambda reader: faults_of_rows(reader.db, unwatched)).values() for fault in found]


def test_rows_far_apart_fold_into_one_edge_and_all_is_indexed_undone_and_known_again(kg, files):
    assert fates(kg.take(*files)) == ({"added": SIZE}, {"added": SIZE - 1, "folded": 2})
    (first,) = kg.items("edge", source_id=kg.get(id="Bead 0")["id"])
    assert [each["properties"]["at"] for each in first["metadata"]["originals"]] == ["0", "late", "back"]
    assert [kg.found(f"shade{n}x") for n in (0, SIZE - 1)] == [["Bead 0"], [f"Bead {SIZE - 1}"]]
    assert faults(kg) == []
    assert fates(kg.take(*files)) == ({"unchanged": SIZE}, {"unchanged": SIZE - 1, "folded": 2})
    kg.undo()
    assert (kg.contents(), kg.found("bead"), faults(kg)) == ({}, [], [])


def test_a_preview_counts_the_same_and_leaves_nothing(kg, files):
    assert fates(kg.take(*files, dry_run=True)) == ({"added": SIZE}, {"added": SIZE - 1, "folded": 2})
    assert (kg.contents(), kg.found("bead"), faults(kg)) == ({}, [], [])


@pytest.mark.parametrize("stage", ["Writing entities", "Writing edges", "Writing provenance"])
def test_stopping_while_a_batch_is_being_written_changes_nothing(kg, files, monkeypatch, stage):
    monkeypatch.setattr(transfer, "_CHILD_FROM_BYTES", 2**30)

    def cancel(reached, fraction):
        if reached == stage:
            raise Cancelled("stopped")

    with reporting_progress(cancel), pytest.raises(Cancelled):
        kg.take(*files)
    assert (kg.contents(), kg.found("bead"), faults(kg)) == ({}, [], [])


def test_no_later_batch_is_kept_after_one_has_filled_the_disk(kg, files, monkeypatch):
    monkeypatch.setattr(transfer, "_CHILD_FROM_BYTES", 2**30)

    def leave_little_room(tx):
        (pages,) = tx.db.execute("PRAGMA page_count").fetchone()
        tx.db.execute(f"PRAGMA max_page_count = {pages + 300}")

    asyncio.run(kg.registry.runtime.store.write(Author("test"), leave_little_room))
    with pytest.raises(NoRoom):
        kg.take(*files)
    assert (kg.contents(), pick(kg.stats(), "entities", "edges")) == ({}, (0, 0))


def test_ids_made_in_bulk_are_distinct_version_4_uuids():
    ids = list(islice(new_ids(), 2500))
    assert len(set(ids)) == 2500
    assert {(str(made := uuid.UUID(each)) == each, made.version) for each in ids} == {(True, 4)}


async def test_another_programs_steps_are_heard_after_an_import_as_before(registry, store_path, store_key, files):
    heard = []
    registry.runtime.store.changed.connect(lambda changed: heard.append(changed.step.name))
    registry.follow_other_processes()
    await registry.dispatch("desktop.import", {"paths": [str(files[0])]})
    # Or the look that ends the import's pause might be the one to find the step.
    await registry.runtime.store.flush_events()
    with boot(store_path, store_key) as other:
        await other.dispatch("create", {"kind": "concept", "name": "Clasp"})
        await until(lambda: len(heard) == 2)
    assert "Clasp" in heard[1]
