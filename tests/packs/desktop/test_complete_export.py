import asyncio
import json
import zipfile

import numpy as np
import pytest

from khive_desktop.gui.state.filters import Filters
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.attachments import MAX_BLOB_BYTES
from khive_desktop.model.steps import Author
from khive_desktop.store import arrays, health, transfer
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES, PROPOSALS, PROVENANCE, VIEWS
from tests.packs.client import Client
from tests.packs.desktop.reports import fates

TABLES = {"nodes.csv": "id,name\n1,One\n2,Two\n3,Uno\n4,Four\n", "edges.csv": "source,target\n1,2\n3,4\n2,4\n"}


def rows(kg):
    """Every column of every record, but for the numbers that are a store's own."""

    def read(reader):
        found = {table.name: reader.select(table) for table in (ENTITIES, NOTES, EDGES, PROPOSALS, VIEWS)}
        found["events"] = transfer.events_worth_keeping(reader)
        plain = {
            name: {r.id: {k: v for k, v in r._asdict().items() if "seq" not in k} for r in each}
            for name, each in found.items()
        }
        return plain | {
            "provenance": [(r.source, r.key, r.entity_id, r.fields, len(r.edges)) for r in reader.select(PROVENANCE)]
        }

    return kg.read(read)


def seen_in(kg, view_name):
    """What the canvas shows of a saved view, by UUID."""

    def read(reader):
        view = GraphView()
        view.set_graph(arrays.read_graph(reader))
        view.restore(arrays.read_view_state(reader, reader.view_named(view_name).seq if view_name else arrays.OVERVIEW))
        ids = [reader.record(seq).id for seq in view.graph.nodes.seq.tolist()]
        shown, filters = {id_ for id_, is_shown in zip(ids, view.shown, strict=True) if is_shown}, view.filters
        view.show_everything()
        places = view.arrangement.places
        return (
            shown,
            filters,
            dict(
                zip(
                    ids,
                    zip(places.xy.tolist(), places.flags.tolist(), places.community.tolist(), strict=True),
                    strict=True,
                )
            ),
        )

    return kg.read(read)


def save_views_and_rules(kg):
    kg("desktop.name_view", name="Some")

    def write(tx):
        view = GraphView()
        view.set_graph(arrays.read_graph(tx))
        places = view.arrangement.places
        places.xy[:], places.community[:] = (
            np.random.default_rng(1).random(places.xy.shape),
            np.arange(len(places.seq)) % 7,
        )
        view.name_community(3, "Engines"), view.fold(frozenset({2}))
        arrays.write_view_state(tx, arrays.OVERVIEW, view.state())
        view.show_only(view.graph.nodes.seq[3:9])
        view.set_filters(Filters(hidden_kinds=frozenset({"org"})))
        health.replace_rules(tx, "# My rules")
        arrays.write_view_state(tx, tx.view_named("Some").seq, view.state())

    asyncio.run(kg.registry.runtime.store.write(Author("view"), write))
    kg("desktop.lock_view", id=kg.read(lambda reader: reader.view_named("Some")).id)


@pytest.fixture
def tables(tmp_path):
    for name, text in TABLES.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in TABLES]


@pytest.fixture
def used():
    """A store that is empty again, and so gives out other seqs than a new one."""
    with Client() as other:
        other("desktop.add_sample")
        other.undo()
        yield other


def test_an_empty_store_that_imports_it_holds_the_same(kg, tables, tmp_path, used):
    kg("desktop.add_sample")
    kg.take(*tables)
    (vault := tmp_path / "vault").mkdir()
    (vault / "File.md").write_text("[[Nowhere]]")
    kg("desktop.import_folder", path=str(vault))
    kg("desktop.save_page", name="Diary", text="Saw [[Two]]")
    kg.merge(into_id=kg.get(id="One")["id"], from_id=kg.get(id="Uno")["id"], force=True)
    kg.review(id=kg.read(lambda reader: reader.select(PROPOSALS))[0].id, decision="reject", comment="No")
    far = kg.entity("Far", namespace="lab")
    kg.note(
        "On an edge and an event",
        kg.edge(far, "links_to", kg.get(id="Two")["id"]),
        kg.events("entity_created")[0]["id"],
    )
    kg.delete(id=kg.items("edge", source_id=kg.get(id="One")["id"])[0]["id"], hard=True)
    kg.delete(id=kg.note("Deleted", far))
    kg.delete(id="Alan Turing")
    save_views_and_rules(kg)
    kg.delete(id="Charles Babbage", hard=True)
    result = kg("desktop.export", path=str(path := tmp_path / "all.zip"))
    earlier_events = rows(used)["events"]

    assert fates(used.take(path)) == ({"added": result["entities"]}, {"added": result["edges"]})
    assert rows(used) == rows(kg) | {"events": earlier_events | rows(kg)["events"]}
    assert [seen_in(used, name) for name in ("", "Some")] == [seen_in(kg, name) for name in ("", "Some")]
    assert 0 < len(seen_in(used, "Some")[0]) <= 6
    assert used.read(health.saved_rules) == "# My rules"
    assert used.found("lovelace") == kg.found("lovelace")

    # Provenance still works: neither the merged duplicate nor the removed edge comes back, and no file is new.
    contents = used.contents()
    used.take(*tables)
    used("desktop.import_folder", path=str(vault))
    assert fates(used.take(path)) == ({"unchanged": result["entities"]}, {"unchanged": result["edges"]})
    assert used.contents() == contents
    used.undo()
    assert used.contents() == {}


def test_a_store_that_has_moved_on_keeps_its_own_versions(kg, tmp_path):
    a, b, c = kg.entities("A", "B", "C")
    kg("desktop.name_view", name="View")
    kg("desktop.export", path=str(tmp_path / "first.zip"))
    with Client() as other:
        other("desktop.name_view", name="View")
        other.take(tmp_path / "first.zip")
        other.update(id=a, description="Mine")
        other.edge(a, "extends", b)
        other.merge(into_id=b, from_id=c, force=True)
        for target in (b, c, kg.entity("New")):
            kg.edge(a, "extends", target)
        kg("desktop.export", path=str(tmp_path / "second.zip"))
        assert fates(other.take(tmp_path / "second.zip")) == ({"added": 1, "skipped": 3}, {"added": 1, "skipped": 2})
        assert (other.get(id=a)["description"], other.triples()) == (
            "Mine",
            [("A", "extends", "B"), ("A", "extends", "New")],
        )
        assert [view.name for view in other.read(lambda reader: reader.select(VIEWS))] == ["View", "View (imported)"]


@pytest.mark.parametrize(
    ("part", "change", "says"),
    [
        ("manifest.json", {"format": "other"}, "not a complete export"),
        ("manifest.json", {"version": 2}, "version 2 cannot be read"),
        ("manifest.json", {"parts": {"comments": 1}}, "holds comments, which only a newer"),
        ("manifest.json", {"parts": {"entities": 5}}, "the manifest says 5"),
        ("entities.ndjson", {"name": " "}, "entities.ndjson, line 1: name must not be blank"),
        ("entities.ndjson", {"version": "1"}, "line 1: version"),
        ("entities.ndjson", {"namespace": "a b"}, "namespace"),
        ("notes.ndjson", {"created_at": 5}, "a time is not"),
        ("notes.ndjson", {"id": "n1"}, "not a UUID"),
        ("edges.ndjson", {"relation": "likes"}, "unknown relation"),
        ("edges.ndjson", {"relation": "owns"}, "not allowed"),
        ("edges.ndjson", {"weight": 2.0}, "weight"),
        ("edges.ndjson", {"target_id": "gone"}, "not in the export"),
        ("provenance.ndjson", {"edges": {"a": 1}}, "malformed"),
        ("duplicate_verdicts.ndjson", {"side": "left"}, "duplicate_verdicts.ndjson, line 1: side"),
        ("dismissed_findings.ndjson", {"rule_id": 7}, "dismissed_findings.ndjson, line 1: rule_id"),
        ("recall_bindings.ndjson", {"namespace": "a b"}, "recall_bindings.ndjson, line 1"),
        ("views.ndjson", {"state": {"nodes": [], "filters": {"x": 1}}}, "views.ndjson, line 1: filters.x"),
        ("views.ndjson", {"state": {"nodes": [], "whole": False}}, "overview"),
    ],
)
def test_one_fault_refuses_all_of_it(tables, tmp_path, part, change, says):
    with Client() as kg:
        kg.take(*tables)
        kg.note("A note")
        kg("desktop.not_duplicates", ids=kg.ids("entity")[:2])
        kg("desktop.dismiss_findings", rule="desktop/orphans", ids=kg.ids("entity")[:1])
        kg("brain.bind", profile_id="balanced-recall-v1")
        kg("desktop.name_view", name="View")
        kg("desktop.export", path=str(tmp_path / "good.zip"))
    with zipfile.ZipFile(tmp_path / "good.zip") as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            text = good.read(name).decode()
            if name == part:
                first, end = json.JSONDecoder().raw_decode(text)
                text = json.dumps(first | change) + text[end:]
            bad.writestr(name, text)
    with Client() as other:
        assert says in other.refused("desktop.import", paths=[str(tmp_path / "bad.zip")]).reason


def test_a_file_that_is_cut_short_or_too_large_is_refused(tmp_path, monkeypatch):
    with Client() as kg:
        kg("desktop.export", path=str(path := tmp_path / "all.zip"))
        monkeypatch.setattr("khive_desktop.formats.complete.MAX_UNPACKED_BYTES", 10)
        assert "when unpacked" in kg.refused("desktop.import", paths=[str(path)]).reason
        kg.entity("One")
        assert "could not be read again" in kg.refused("desktop.export", path=str(path)).reason
        path.write_bytes(path.read_bytes()[:-30])
        assert "damaged" in kg.refused("desktop.import", paths=[str(path)]).reason


def test_a_pdf_larger_than_other_attachments_may_be_imports_again(tmp_path):
    (book := tmp_path / "book.pdf").write_bytes(b"%PDF-1.4\n" + bytes(MAX_BLOB_BYTES))
    with Client() as kg, Client() as other:
        (row,) = kg("desktop.attach_files", id=kg.entity("Book"), paths=[str(book)])["attachments"]
        kg("desktop.export", path=str(path := tmp_path / "all.zip"))
        other.take(path)
        assert other("blob.stat", content_ref=row["content_ref"])["size"] == book.stat().st_size
