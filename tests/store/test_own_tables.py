"""Folders, verdicts and profiles of formats 1 and 2 move out of provenance, with all that their steps did to them."""

import json
import zipfile
from contextlib import closing

import pytest

from khive_desktop.store import checking, file
from khive_desktop.store.backups.shelves import automatic_backups
from khive_desktop.store.connection import connect
from khive_desktop.store.tables import CHOICE_TABLES, PROVENANCE
from tests.packs.client import Client
from tests.packs.desktop.traces import erase
from tests.store.released.choosing import choices, choose
from tests.store.released.making import FOLDER, opened
from tests.store.test_released_formats import as_then

RECORD = json.loads((FOLDER / "choices-2.json").read_text("utf-8"))
STATES = RECORD["states"]
OLD_EXPORT = FOLDER / "choices-2.zip"


def copy_of(name, folder):
    (path := folder / "old.khive").write_bytes((FOLDER / f"{name}.khive").read_bytes())
    return path, file.find_key(path, json.loads((FOLDER / f"{name}.json").read_text("utf-8"))["recovery_key"])


@pytest.fixture
def old(tmp_path):
    with Client(*copy_of("choices-2", tmp_path), no_embed=True) as kg:
        yield kg


def counts(kg):
    return {table.name: len(kg.read(lambda reader, table=table: reader.select(table))) for table in CHOICE_TABLES}


def strays(kg):
    sources = {row.source for row in kg.read(lambda reader: reader.select(PROVENANCE))}
    return [source for source in sources if source.startswith(("brain ", "not duplicates", "pages folder"))]


def test_every_old_step_undoes_as_it_did_and_redoes(old):
    before = old.contents()
    assert as_then(choices(old), STATES[0]) == STATES[0]
    for state in STATES[1:]:
        old.undo()
        assert as_then(choices(old), state) == state
        assert strays(old) == []
    assert old.contents() == {}
    for _ in STATES[1:]:
        old.redo()
    assert old.contents() == before


def test_an_old_edit_is_taken_back_under_a_later_one_of_another_column(old):
    (step,) = old.history(query="reset profile own")["steps"]
    old.undo(step=step["id"])
    profile = old("brain.profile", profile_id="own")
    assert (profile["lifecycle"], len(profile["state"]["records"])) == ("inactive", 1)


def test_new_rows_take_no_seq_that_an_old_step_remembers(old, tmp_path):
    (unbinding,) = old.history(query="remove binding")["steps"]
    choose(old, tmp_path, "new")
    old.undo(step=unbinding["id"])
    assert [each["actor"] for each in old("brain.bindings", profile_id="own")] == ["scout", "other"]


@pytest.mark.parametrize(("name", "rated"), [("format-1", 0), ("format-2", 1)])
def test_the_released_stores_undo_their_choices(tmp_path, name, rated):
    path, key = copy_of(name, tmp_path)
    with opened(path, key) as kg:
        assert counts(kg) == {
            "page_folders": 1,
            "duplicate_verdicts": 2,
            "recall_profiles": rated,
            "recall_bindings": rated,
            "recall_feedback": rated,
            "dismissed_findings": 0,
        }
        assert strays(kg) == []
        before = kg.contents()
        undone = 0
        while any(counts(kg).values()):
            kg.undo()
            undone += 1
        assert kg("desktop.folders")["folders"] == []
        for _ in range(undone):
            kg.redo()
        assert kg.contents() == before
    assert checking.is_sound(checking.check(path, key))


def test_a_packs_tables_with_everyday_names_do_not_keep_a_store_from_opening(tmp_path):
    path, key = copy_of("choices-2", tmp_path)
    with closing(connect(path, key, cache_mib=0)) as db:
        for name in ("folders", "verdicts", "profiles", "bindings", "feedback", "parts"):
            db.execute(f"CREATE TABLE {name} (own TEXT)")
    with Client(path, key, no_embed=True) as kg:
        assert as_then(choices(kg), STATES[0]) == STATES[0]


def test_a_malformed_profile_does_not_keep_a_store_from_opening(tmp_path):
    path, key = copy_of("choices-2", tmp_path)
    with closing(connect(path, key, cache_mib=0)) as db:
        fields = json.dumps({"resets": "many", "priority": [1], "description": {"a": 1}, "actor": 5})
        db.execute("UPDATE provenance SET fields = ? WHERE source IN ('brain profile', 'brain binding')", [fields])
        db.execute("""UPDATE provenance SET source = 'brain feedback "' WHERE source GLOB 'brain feedback *'""")
    with Client(path, key, no_embed=True) as kg:
        assert [each["id"] for each in kg("brain.profiles", lifecycle="archived")] == ["own", "brought"]


def test_an_old_export_imports_whole_and_only_once(kg):
    kg.take(OLD_EXPORT)
    assert as_then(choices(kg), STATES[0]) == STATES[0]
    assert strays(kg) == []
    contents = kg.contents()
    kg.take(OLD_EXPORT)
    assert kg.contents() == contents
    kg.undo()
    assert kg.contents() == {}


def test_an_old_export_adds_nothing_to_the_store_that_wrote_it(old):
    before = old.contents()
    old.take(OLD_EXPORT)
    assert old.contents() == before


def test_a_new_export_carries_them_as_parts(old, kg, tmp_path):
    old("desktop.export", path=str(path := tmp_path / "new.zip"))
    with zipfile.ZipFile(path) as package:
        assert json.loads(package.read("manifest.json"))["parts"].items() >= counts(old).items()
    kg.take(path)
    assert (choices(kg), counts(kg)) == (choices(old), counts(old))


def test_erasing_reaches_verdicts_and_feedback_also_in_a_backup_of_the_old_format(old, tmp_path):
    def holding(db, record_id):
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
        rows = {name: str(db.execute(f"SELECT * FROM {name}").fetchall()) for name in tables & set(kept_in)}
        journal = str(db.execute("SELECT before, after FROM changes WHERE table_name <> 'entities'").fetchall())
        return sorted(name for name, text in (rows | {"changes": journal}).items() if record_id in text)

    def in_backup(record_id):
        with closing(connect(backup.path, old.registry.runtime.store.key, cache_mib=0)) as db:
            return holding(db, record_id)

    kept_in = ("recall_feedback", "provenance", "duplicate_verdicts")
    (backup,) = automatic_backups(tmp_path / "old.khive")
    rated = old.get(id="own A")["id"]
    assert old.read(lambda reader: holding(reader.db, rated)) == ["changes", "duplicate_verdicts", "recall_feedback"]
    assert in_backup(rated) == ["changes", "provenance"]
    assert erase(old, rated)["backups_cleaned"] == 1
    assert old.read(lambda reader: holding(reader.db, rated)) == in_backup(rated) == []
    assert old("brain.profile", profile_id="own")["total_events"] == 2
    while old.names():
        old.undo()
    assert old.contents() == {}


def test_a_binding_that_was_made_again_is_not_doubled_by_an_undo(old):
    (unbinding,) = old.history(query="remove binding")["steps"]
    old("brain.bind", profile_id="own", actor="other")
    assert old.refused("desktop.undo", step=unbinding["id"]).details["step"] == old.last_step()
