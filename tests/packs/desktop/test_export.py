import csv
import json
from pathlib import Path

import networkx as nx
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from khive_desktop.formats.records import ReadOptions
from khive_desktop.formats.references.bibtex import read_bibtex
from khive_desktop.formats.registry import WRITERS
from khive_desktop.model.errors import Cancelled
from khive_desktop.packs.desktop.transfer import verbs as transfer
from khive_desktop.packs.desktop.transfer.exporting.summary import export_summary
from khive_desktop.runtime.pack import reporting_progress
from tests.packs.client import Client, pick
from tests.packs.desktop.reports import fates
from tests.privacy import is_private

ODD = {
    "n": 1,
    "x": 0.5,
    "ok": True,
    "deep": {"a": [None]},
    "pad": " a ",
    "source": "s",
    "target": "t",
    "key": "k",
    "Name": "n",
    "a<b": "c",
}


@pytest.fixture
def graph(kg):
    """Two entities with all that a flat file finds hard, and a note."""
    ada = kg.entity('Ada "L" <&> 愛', "person", description="Two\n\tlines", tags=["a, b", "c"], properties=ODD)
    engine = kg.entity("Old name", "project", entity_type="tool", properties={"n": "one"})
    kg.update(id=engine, name="Engine; mk 2")
    kg.edge(ada, "part_of", engine, weight=0.25, metadata={"since": 1843, "key": 1})
    kg.edge(ada, "links_to", engine, metadata={"labels": ["wrote about"]})
    kg.note("A remark", ada)
    return ada, engine


def export(kg, path, name=None):
    return kg("desktop.export", path=str(path), format=name)


@pytest.mark.parametrize(("suffix", "read"), [(".graphml", nx.read_graphml), (".gexf", nx.read_gexf)])
def test_networkx_reads_the_graph_back(kg, graph, tmp_path, suffix, read):
    (ada, engine), path = graph, tmp_path / f"out{suffix}"
    kg.entity("Bell\x07\r")
    export(kg, path)
    found = read(path)
    node = found.nodes[ada]
    assert pick(node, "name", "label", "kind", "description") == (
        'Ada "L" <&> 愛',
        'Ada "L" <&> 愛',
        "person",
        "Two\n\tlines",
    )
    assert json.loads(node["properties"]) | {name: node[name] for name in ("n", "x", "ok", "source")} == ODD
    assert (found.is_directed(), "Bell\ufffd\r" in dict(found.nodes(data="name")).values()) == (True, True)
    edges = sorted(pick(each, "relation", "label", "weight") for each in found[ada][engine].values())
    assert edges == [("links_to", "wrote about", 1.0), ("part_of", "part of", 0.25)]


@pytest.mark.parametrize("suffix", [".graphml", ".gexf", ".csv"])
def test_a_flat_export_is_imported_with_all_its_fields(kg, graph, tmp_path, suffix):
    def spelt(values):
        return {name: json.dumps(v).strip('"') if suffix == ".csv" else v for name, v in (values or {}).items()}

    with Client() as other:
        assert fates(other.take(*export(kg, tmp_path / f"out{suffix}")["files"])) == ({"added": 2}, {"added": 2})
        for ours, theirs in zip(kg.items("entity"), other.items("entity"), strict=True):
            fields = ("name", "kind", "entity_type", "description", "tags")
            assert pick(theirs, *fields) == pick(ours, *fields)
            assert [each["alias"] for each in theirs["aliases"]] == [each["alias"] for each in ours["aliases"]]
            assert spelt(theirs["properties"]).items() >= spelt(ours["properties"] | {"source_id": ours["id"]}).items()
        for ours, theirs in zip(kg.items("edge")[1:], other.items("edge"), strict=True):
            assert pick(theirs, "relation", "weight") == pick(ours, "relation", "weight")
            assert spelt(theirs["metadata"]).items() >= spelt(ours["metadata"]).items()


def test_no_text_cell_would_run_or_be_rewritten_in_a_spreadsheet(kg, tmp_path):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", "007", "1E5", "3-4", "SEPT2", "1234567890123456", "1.10", "'=x"]
    risky += ["1/2/2020", "3 May", "May 3, 2020", "9:30:15", "50%", "1,000", "$5", "(5)"]
    for name in (*risky, "Plain", "1815", "'tis"):
        kg.entity(name, description=name, properties={"p": name, "=h": 1, "n": -1})
    export(kg, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    wanted = [f"'{name}" for name in risky] + ["Plain", "1815", "'tis"]
    assert [pick(row, "name", "description", "p", "n") for row in rows] == [(name, name, name, "-1") for name in wanted]
    assert "=h" not in rows[0]
    with Client() as other:
        other.take(tmp_path / "out.csv")
        assert other.names() == kg.names()


@settings(max_examples=8)
@given(
    names=st.lists(st.text("='-@,;\"\n<&é1e /.", min_size=1).filter(lambda n: n == n.strip()), min_size=1, max_size=20)
)
def test_any_names_come_back_from_each_format(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("names")
    with Client() as kg:
        kg.entities(*names)
        for suffix in (".csv", ".graphml", ".gexf", ".ndjson", ".zip"):
            with Client() as other:
                other.take(*export(kg, folder / f"out{suffix}")["files"])
                assert other.names() == sorted(names)
        export(kg, folder / "md", "markdown")
        assert len(list((folder / "md" / "concept").iterdir())) == len(names)


@pytest.mark.parametrize(("name", "format_name"), [("repo", "ndjson"), ("one.ndjson", None), ("one.json", None)])
def test_an_archive_comes_back_with_the_same_hash(kg, graph, tmp_path, name, format_name):
    first = export(kg, tmp_path / name, format_name)
    with Client() as other:
        other.take(tmp_path / name)
        assert export(other, tmp_path / "again.json")["content_hash"] == first["content_hash"]
        assert "already in the store" in other.refused("desktop.import", paths=first["files"]).reason
        assert fates(other.take(*first["files"][::-1], on_conflict="skip")) == ({"skipped": 2}, {"skipped": 2})
    kg.update(id=graph[0], description="Changed")
    assert export(kg, tmp_path / name, format_name)["content_hash"] != first["content_hash"]


def test_ndjson_keeps_the_strict_rules_and_names_the_line(kg, graph, tmp_path):
    entities, edges = map(Path, export(kg, tmp_path, "ndjson")["files"])
    edges.write_text(edges.read_text().replace("part_of", "likes"))
    with Client() as other:
        assert "edges.ndjson: line 2: unknown relation" in other.refused("desktop.import", paths=[str(tmp_path)]).reason
        assert fates(other.take(entities)) == ({"added": 2}, {})


def test_a_markdown_folder_has_the_notes_and_its_links_lead_to_the_same_entities(kg, graph, tmp_path):
    ada, engine = graph
    twins = kg.entities("../Twin?", "twin", "CON")
    kg.edge(twins[0], "extends", twins[1])
    kg.note("On both", ada, engine, name="Both")
    kg.note("On an edge", kg.ids("edge", relations=["extends"])[0])
    result = export(kg, folder := tmp_path / "vault", "markdown")
    texts = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.md")}
    assert sorted(texts) == [
        *("concept/Twin.md", "concept/_CON.md", "concept/twin 2.md", "notes/Both.md", "notes/On an edge.md"),
        *("person/Ada L & 愛.md", "project/Engine; mk 2.md"),
    ]
    tags = {"tags": ["a-b", "c"], "original_tags": ["a, b", "c"]}
    _, front, body = texts["person/Ada L & 愛.md"].split("---\n")
    assert yaml.safe_load(front) == {"id": ada, "kind": "person", "aliases": ['Ada "L" <&> 愛']} | tags | ODD
    assert all(text in body for text in ("Two\n\tlines", "- wrote about:: [[Engine; mk 2]]", "A remark"))
    assert "the edge [[Twin]] extends [[twin 2]]" in texts["notes/On an edge.md"]
    assert (result["notes"], result["left_out"]["notes"], result["left_out"]["edges"]) == (3, 0, 0)
    with Client() as other:
        assert other("desktop.import_folder", path=str(folder))["placeholders"] == 0
        assert {("Twin", "twin 2"), ("Both", "Engine; mk 2")} <= {(s, t) for s, _, t in other.triples()}


def test_pages_come_out_as_their_text_and_what_the_user_added_beside_them(kg, tmp_path):
    files = {
        "a/Same.md": "---\ndescription: D\nn: 1\n---\n[[b/Same]] [[Nowhere]] #tag\n",
        "b/Same.md": "",
        "Third.md": "x",
    }
    for name, text in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(text.encode())
    kg("desktop.import_folder", path=str(tmp_path / "in"))
    kg("desktop.save_page", name="Diary", text="Saw [[Third]]")
    kg.update(id="Third", description="My own words")
    export(kg, folder := tmp_path / "out", "markdown")
    texts = {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.md")}
    assert "My own words" in texts.pop("document/About Third.md")
    assert texts == files | {"pages/Diary.md": "Saw [[Third]]"}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_is_private_says_what_it_leaves_out_and_is_no_step(kg, graph, tmp_path, name):
    steps, result = kg.history(), export(kg, tmp_path / f"out{WRITERS[name].suffix}", name)
    summary = export_summary(result)
    assert ("unencrypted" in summary, WRITERS[name].leaves_out in summary, kg.history()) == (True, True, steps)
    assert ("Not written: 1 note" in summary) == (name not in ("complete", "markdown"))
    assert all(is_private(Path(path)) for path in result["files"])


@pytest.mark.parametrize("name", WRITERS)
def test_no_format_is_written_over_a_store_or_into_a_folder_that_is_missing(kg, store_path, tmp_path, name):
    for path in (store_path, tmp_path / "no" / "such" / "out", tmp_path / "a\0b"):
        assert kg.refused("desktop.export", path=str(path), format=name).code == "invalid_input"
    assert not list(tmp_path.iterdir())


def test_bibtex_has_the_merged_authors_in_order_and_reads_back(kg, tmp_path):
    title = r"50% of {braces}, A&B_c #1 $2 \ ~ ^ }"
    (tmp_path / "in.bib").write_text(
        "@article{tides, title={Tides}, author={Zed, Ann and Okafor, M. and King, Jr, Lee and others}, pages={1--9},"
        " journal={Sea}, url={http://a.example/x_y%20z}, keywords={moon, sea}}\n"
        "@article{twin, title={Tides}, author={A. Zed}}\n"
        "@book{reefs, title={Reefs}, author={Mira Okafor and {Sea and Shore}}, editor={Ann Zed and Bo Li}}\n"
    )
    kg.take(tmp_path / "in.bib")
    for into, other in (("Mira Okafor", "M. Okafor"), ("tides", "twin")):
        ids = {
            (each["properties"] or {}).get("source_id", each["name"]): each["id"]
            for each in kg("list", kind="entity")["items"]
        }
        kg("desktop.merge", into_id=ids[into], from_ids=[ids[other]])
    kg("update", id=ids["reefs"], name=title)
    kg("create", kind="concept", name="No paper")
    assert pick(kg("desktop.export", path=str(tmp_path / "out.bib")), "entities", "edges") == (6, 5)
    papers = read_bibtex(tmp_path / "out.bib", ReadOptions())[0]
    tides, reefs = papers.nodes
    assert (papers.problems, reefs.name, tides.tags) == ([], title, ("moon", "sea"))
    assert pick(reefs.properties, "authors", "editor") == ("Mira Okafor; Sea and Shore", "Ann Zed; Bo Li")
    assert pick(tides.properties, "authors", "more_authors") == ("Ann Zed; Mira Okafor; Lee King Jr", True)
    assert pick(tides.properties, "pages", "venue", "url") == ("1–9", "Sea", "http://a.example/x_y%20z")


def test_markdown_never_goes_among_other_files(kg, tmp_path):
    (tmp_path / "Mine.md").touch()
    assert "not empty" in kg.refused("desktop.export", path=str(tmp_path), format="markdown").reason
    kg("desktop.add_folder", path=str(tmp_path))
    assert "is watched" in kg.refused("desktop.export", path=str(tmp_path / "new"), format="markdown").reason


@pytest.mark.parametrize(("name", "in_child"), [("markdown", False), ("csv", False), ("graphml", True)])
def test_a_cancelled_export_leaves_nothing(kg, tmp_path, monkeypatch, name, in_child):
    monkeypatch.setattr(transfer, "_CHILD_FROM_ROWS", 0 if in_child else 2**30)
    (table := tmp_path / "many.csv").write_text(
        "name\n" + "".join(f"n{n}\n" for n in range(12_000 if in_child else 2500))
    )
    kg.take(table)

    def cancel(stage, fraction):
        if stage == "Writing" and fraction:
            raise Cancelled("stopped")

    with reporting_progress(cancel), pytest.raises(Cancelled):
        export(kg, tmp_path / "out", name)
    assert list(tmp_path.iterdir()) == [table]


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("markdown", "Wrote 1 entity, 0 edges and 1 page,"),
        ("complete", "Wrote 1 entity, 0 edges and 1 page,"),
        ("graphml", "Not written: 1 page."),
    ],
)
def test_the_summary_does_not_count_a_pages_text_as_a_note(kg, tmp_path, name, told):
    kg("desktop.save_page", name="Diary", text="Rain")
    assert told in export_summary(export(kg, tmp_path / f"out{WRITERS[name].suffix}", name))
