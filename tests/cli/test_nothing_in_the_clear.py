"""A marker word goes into a store by every verb and command, and must then be in no file."""

import json
import subprocess
import tempfile
from importlib import import_module
from pathlib import Path

import pytest

from khive_desktop.packs.desktop import curation, history, transfer

MARKER = "zyxqwvut"
SPELLINGS = [word.encode(encoding) for word in (MARKER, MARKER.upper()) for encoding in ("utf-8", "utf-16-le")]


@pytest.fixture(autouse=True)
def in_the_clear(environment, store_path, tmp_path_factory, monkeypatch):
    """Gives the program a fresh home and temporary folder. Returns a search of them and of the store's folder."""
    home = tmp_path_factory.mktemp("home")
    places = ("HOME", "TMPDIR", "SQLITE_TMPDIR", *(f"XDG_{x}_HOME" for x in ("CONFIG", "DATA", "STATE", "CACHE")))
    for name in places:
        environment[name] = str(home)
        monkeypatch.setenv(name, str(home))
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    monkeypatch.chdir(home)

    def search():
        files = [path for folder in (home, store_path.parent) for path in folder.rglob("*") if path.is_file()]
        assert store_path in files
        return [path for path in files if any(word in bytes(path) + read_apart(path) for word in SPELLINGS)]

    return search


def read_apart(path):
    """Closing a file in this process would drop the locks of the store that it has open."""
    return subprocess.run(["cat", path], capture_output=True, check=True).stdout


def test_the_search_finds_the_marker_in_an_export(kg, in_the_clear):
    kg.entity(MARKER)
    kg("desktop.export", path="out.json")
    assert [path.name for path in in_the_clear()] == ["out.json"]


def use_the_other_verbs(kg, tmp_path):
    """Each module of `marked` has a function that is named after it."""
    for path in sorted(Path(__file__).with_name("marked").glob("*.py")):
        getattr(import_module(f"tests.cli.marked.{path.stem}"), f"use_{path.stem}")(kg, MARKER, tmp_path)


def test_no_verb_leaves_the_marker_in_a_file(kg, in_the_clear, tmp_path, monkeypatch):
    for module, threshold in (
        (transfer, "_APART_FROM_BYTES"),
        (curation, "APART_FROM_ROWS"),
        (history, "APART_FROM_ROWS"),
    ):
        monkeypatch.setattr(module, threshold, 2)
    text = {"description": MARKER, "tags": [MARKER], "properties": {MARKER: MARKER}}
    a, b, c, d = (kg.entity(f"{MARKER} {n}", **text) for n in range(4))
    edge = kg.edge(a, "links_to", b, metadata={"labels": [MARKER]}, namespace=MARKER)
    note = kg.note(MARKER, edge, name=MARKER)
    kg.update(id=a, name=MARKER, add_aliases=[MARKER.upper()])
    kg.merge(into_id=a, from_id=b, reason=MARKER)
    kg("desktop.merge", into_id=a, from_ids=[c], text=MARKER)
    changeset = {"kind": "add_note", "note": {"kind": "insight", "content": MARKER}}
    first, second = (kg.propose(title=MARKER, description=MARKER, changeset=changeset)["id"] for _ in range(2))
    kg.review(id=first, decision="approve", comment=MARKER)
    kg.withdraw(id=second, rationale=MARKER)
    kg.tag(ids=[a, d], add=[MARKER.upper()])
    kg("desktop.delete_view", id=kg("desktop.name_view", name=MARKER)["id"])
    kg("desktop.delete", ids=[note])
    kg.restore(id=note)
    kg.delete(id=d, hard=True)
    kg("desktop.add_sample")
    (table := tmp_path / f"{MARKER}.csv").write_text(f"name,{MARKER}\n{MARKER} row,{MARKER}\n")
    kg("desktop.preview_import", paths=[str(table)])
    kg.take(table)
    kg.undo()
    kg.redo()
    kg("desktop.export", path=str(tmp_path / "chosen.json"))
    kg.get(id=MARKER), kg.history(id=MARKER), kg.neighbors(id=a), kg.traverse(roots=[a]), kg.stats(), kg.whoami()
    kg.resolve(refs=[MARKER]), kg.context(query=MARKER)
    assert kg.found(MARKER)
    use_the_other_verbs(kg, tmp_path)
    kg("desktop.export", path=str(tmp_path / "lines"), format="ndjson")
    kg("desktop.validate_files", path=str(tmp_path / "lines"))
    every_verb = {row["verb"] for row in kg.verbs()["verbs"]}
    kg.list(kind="entity", tags=[MARKER])
    assert {event["verb"] for event in kg.events("audit") + kg.events("audit", namespace=MARKER)} == every_verb
    assert in_the_clear() == []
    kg.registry.close()
    assert in_the_clear() == []


def test_no_command_leaves_the_marker_in_a_file(khive, in_the_clear, tmp_path):
    (tmp_path / "in.csv").write_text(f"source,target\n{MARKER},{MARKER.upper()} too\n")
    default_store = {"KHIVE_DB": None, "KHIVE_PASSPHRASE": MARKER}
    default_store["KHIVE_PASSPHRASE"] = json.loads(khive("init", "--json", **default_store).stdout)["recovery_key"]
    for command in (
        ["import", "in.csv"],
        ["request", f'create(kind="note", content="{MARKER}")'],
        ["undo"],
        ["redo"],
        ["export", "chosen.json"],
        ["render", "chosen.svg", "--around", MARKER],
    ):
        khive(*command, **default_store)
    assert MARKER in khive("history", **default_store).stdout
    assert in_the_clear() == []
    assert sorted(path.name for path in tmp_path.iterdir()) == ["chosen.json", "chosen.svg", "in.csv"]
