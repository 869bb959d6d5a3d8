"""A damaged file is refused and writes nothing, or else it is stored, read back, exported and undone."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import orjson
import pytest

from khive_desktop import KhiveError
from khive_desktop.store import arrays, verdicts
from tests.fuzz import samples
from tests.fuzz.mutation import damaged_file, unzipped, zipped
from tests.packs.client import Client

FOREIGN = samples.foreign_files()
OWN = ("complete.zip", "archive.json", "archive.ndjson")
EXPORTS = {"graphml": "out.graphml", "gexf": "out.gexf", "csv": "out.csv", "khive-kg": "out.json"}
EXPORTS |= {"ndjson": "out.ndjson", "complete": "out.zip", "markdown": "out", "bibtex": "out.bib"}
EXPORTS |= {"ris": "out.ris", "csl-json": "out.csl.json"}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    with Client(no_embed=True) as kg:
        samples.furnish(kg, folder)
        for name in OWN:
            kg("desktop.export", path=str(folder / name))
    return FOREIGN | {name: (folder / name).read_bytes() for name in OWN}


@contextmanager
def never_refused():
    try:
        yield
    except KhiveError as error:
        raise AssertionError(error).with_traceback(error.__traceback__) from None


def check_all_the_way(kg, export_format, verb, **params):
    before = kg.contents()
    try:
        orjson.dumps(kg(verb, **params))
    except KhiveError:
        assert kg.contents() == before
        raise
    if kg.contents() == before:
        return
    with never_refused():
        assert kg("desktop.history")["steps"]
        for kind in ("entity", "note", "edge", "proposal", "event"):
            orjson.dumps(kg.list(kind=kind))
        kg.read(arrays.read_graph)
        kg("desktop.validate")
        kg("gtd.tasks")
        kg("memory.recall", query="Ada")
        kg("brain.profiles")
        kg.read(verdicts.kept_apart)
        kg("desktop.folders")
        for entity_id in kg.ids("entity")[:20]:
            kg("desktop.page", id=entity_id)
        shutil.rmtree("out", ignore_errors=True)
        kg("desktop.export", path=EXPORTS[export_format], format=export_format)
        if export_format == "complete":
            with Client(no_embed=True) as other:
                other.take(EXPORTS[export_format])
                assert other.names() == kg.names()
        kg.undo()
    assert kg.contents() == before


@pytest.mark.parametrize("name", [*FOREIGN, *OWN])
def test_a_damaged_file(fuzz, files, name):
    def attempt(given):
        export_format, content = given
        Path(name).write_bytes(content)
        with Client(no_embed=True) as kg:
            check_all_the_way(kg, export_format, "desktop.import", paths=[name])

    # Most damage to these is refused at once.
    count = 40 if name in ("complete.zip", "graph.graphml", "archive.ndjson") else 12
    fuzz(count, lambda rng: (rng.choice(list(EXPORTS)), damaged_file(rng, name, files[name])), attempt)


def test_damaged_provenance_is_refused_or_can_be_built_on(fuzz, files, tmp_path):
    members, part = unzipped(files["complete.zip"]), "provenance.ndjson"
    Path("given.tsv").write_text(samples.EDGES.replace("0.5", "0.25"))

    def attempt(content):
        Path("complete.zip").write_bytes(zipped(members | {part: content}))
        with Client(no_embed=True) as kg:
            kg.take("complete.zip")
            kg.take("given.tsv")
            kg("desktop.save_page", name="Nobody", text="[[Diary]]")
            kg("desktop.save_page", id="Diary", text="[[Mill]]")
            for folder in kg("desktop.folders")["folders"]:
                kg("desktop.change_folder", id=folder["id"], path=str(vault), kinds=[])

    (vault := tmp_path / "moved").mkdir()
    (vault / "Ada.md").write_text("[[Engine]]")
    (vault / "Engine.md").write_text("[[Ada]]")
    fuzz(12, lambda rng: damaged_file(rng, part, members[part]), attempt)


def test_a_damaged_page_in_a_folder(fuzz, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / "Engine.md").write_text("# Mill\nBy [[Ada]] ^b1")

    def attempt(given):
        export_format, content = given
        (vault / "Ada.md").write_bytes(content)
        with Client(no_embed=True) as kg:
            check_all_the_way(kg, export_format, "desktop.import_folder", path=str(vault))

    fuzz(20, lambda rng: (rng.choice(list(EXPORTS)), damaged_file(rng, "Ada.md", samples.PAGE.encode())), attempt)


def test_a_damaged_commit(fuzz, tmp_path):
    def attempt(given):
        export_format, content = given
        samples.check_out(tmp_path, content)
        with Client(no_embed=True) as kg:
            check_all_the_way(kg, export_format, "git.digest", source=str(tmp_path))

    fuzz(10, lambda rng: (rng.choice(list(EXPORTS)), damaged_file(rng, "commit", samples.COMMIT.encode())), attempt)
