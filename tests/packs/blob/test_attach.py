import asyncio
import shutil
import stat
from pathlib import Path

import pytest

from khive_desktop import BootError, Call, Pack, Params, open_store, verb
from khive_desktop.host.config import read_config
from khive_desktop.model.attachments import MAX_BLOB_BYTES
from tests.packs.blob.files import ABSENT_REF, as_text, attach, attached, put, rows
from tests.packs.client import NO_SUCH_ID, Client


@pytest.mark.parametrize("substrate", ["entity", "note"])
def test_a_record_has_one_attachment_for_each_role(kg, substrate):
    holder = kg.entity("Holder") if substrate == "entity" else kg.note("Holder")
    assert "attachments" not in kg.get(id=holder)
    first = kg.attach(id=holder[:8], role="scan", bytes=as_text(b"one"), media_type="image/png")
    scan = {"role": "scan", "content_ref": put(kg, b"one"), "size": 3, "media_type": "image/png"}
    assert first == {"id": holder, "replaced": False} | scan
    attach(kg, holder, "résumé / 2", b"")
    assert kg.get(id=holder)["attachments"]["scan"] == scan
    shown = kg.get(id=holder, hydrate=["scan"])["attachments"]
    assert (shown["scan"], "bytes" in shown["résumé / 2"]) == (scan | {"bytes": "b25l"}, False)
    second = kg.attach(id=holder, role="scan", bytes=as_text(b"second"))
    assert (second["replaced"], second["media_type"]) == (True, None)
    assert attached(kg, holder) == {"scan": b"second", "résumé / 2": b""}
    row = asyncio.run(kg.registry.runtime.attachments().of(holder))[0]
    assert row.pop("created_at").endswith("Z")
    held = {"record_uuid": holder, "substrate": substrate, "role": "scan", "content_ref": second["content_ref"]}
    assert row == held | {"size_bytes": 6, "media_type": None}


def test_bad_calls_are_refused_and_leave_no_blob(kg):
    holder, deleted, other = kg.entities("Holder", "Deleted", "Other")
    kg.delete(id=deleted)
    good = {"id": holder, "role": "scan", "bytes": "AAAA"}
    for change, code in (
        *(({"role": role}, "invalid_input") for role in ("", "a\nb", "a\0", "\x7f", "\x85")),
        ({"bytes": "not base64"}, "invalid_input"),
        ({"id": kg.edge(holder, "extends", other)}, "invalid_input"),
        ({"id": deleted}, "not_found"),
        ({"id": NO_SUCH_ID}, "not_found"),
    ):
        assert kg.refused("attach", **good | change).code == code
    assert rows(kg, "blobs") == 0
    assert "'scan'" in kg.refused("get", id=holder, hydrate=["scan"]).reason
    kg.attach(**good)
    assert kg.refused("get", id=holder, hydrate=["scan", "other"]).code == "invalid_input"


def test_content_ref_is_computed_on_every_entity_that_is_returned(kg):
    holder, twin = kg.entities("Holder", "Holder")
    attach(kg, holder, "cover", b"cover")
    assert kg.get(id=holder)["content_ref"] is None
    content_ref = attach(kg, holder, "content", b"text")
    returned = [
        kg.get(id=holder),
        kg.items("entity")[-1],
        kg.list(kind="entity", after="")["entities"][0],
        kg.update(id=holder, description="Edited"),
        kg("desktop.reclassify", id=holder, kind="document"),
        kg("desktop.merge", into_id=twin, from_ids=[holder], convert=True)["record"],
    ]
    assert [entity["content_ref"] for entity in returned] == [content_ref] * 6
    assert kg.refused("update", id=twin, content_ref=ABSENT_REF).code == "invalid_input"
    assert "content_ref" not in kg.read(lambda r: [row[1] for row in r.db.execute("PRAGMA table_info(entities)")])
    kg("desktop.detach", id=twin, role="content")
    assert kg.get(id=twin)["content_ref"] is None


@pytest.mark.parametrize("make", [Client.entity, Client.note])
def test_a_soft_delete_keeps_the_rows_and_a_hard_delete_takes_them(kg, make):
    holder = make(kg, "Holder")
    attach(kg, holder, "content", b"kept")
    kg.delete(id=holder), kg.restore(id=holder)
    assert attached(kg, holder) == {"content": b"kept"}
    kg.delete(id=holder, hard=True)
    assert rows(kg, "attachments") == 0
    kg.undo()
    assert attached(kg, holder) == {"content": b"kept"}


class ScanParams(Params):
    attachments: list[dict]


@verb("scans.add", "Commissive")
async def add_scan(call: Call, params: ScanParams):
    return await call.runtime.core().create_entity_with_attachments(
        call.token, "document", "Scan", params.attachments, tags=["paper"]
    )


@verb("scans.count", "Assertive")
async def count_here(call: Call, params: Params):
    return await call.runtime.attachments().stat(ABSENT_REF)


class ScansPack(Pack):
    name = "scans"
    handlers = (add_scan, count_here)


def test_an_entity_is_created_with_all_its_roles_or_not_at_all():
    with Client(packs=["kg", "desktop", "blob", ScansPack]) as kg:
        front = {"role": "content", "content_ref": put(kg, b"front"), "media_type": "image/png"}
        back = {"role": "back", "content_ref": put(kg, b"back")}
        for second, code in (
            (back | {"content_ref": ABSENT_REF}, "not_found"),
            (back | {"content_ref": "x"}, "invalid_input"),
            (back | {"role": "content"}, "invalid_input"),
            (back | {"role": ""}, "invalid_input"),
        ):
            assert kg.refused("scans.add", attachments=[front, second]).code == code
        made = kg("scans.add", attachments=[front, back])
        assert (made["content_ref"], made["tags"]) == (front["content_ref"], ["paper"])
        assert attached(kg, made["id"]) == {"content": b"front", "back": b"back"}
        kg.undo()
        assert kg.contents() == {}


def test_a_pack_placed_elsewhere_shares_mains_blobs_and_budget_and_attaches_through_core(tmp_path):
    (config := tmp_path / "khive.toml").write_text("""
        backends = [{name = "main", kind = "memory"}, {name = "side", kind = "memory"}]
        packs = {scans.backend = "side", blob.backend = "side"}
        runtime.blob_hydration_bytes = 67108864
        storage.blob.floor_bytes = 5
    """)
    with Client(packs=["kg", "desktop", "blob", ScansPack], config=read_config(config)) as kg:
        main, side = kg.registry.runtime, kg.registry.runtime_of("scans")
        assert (side is main, side.hydrator is main.hydrator) == (False, True)
        assert (main.hydrator.budget.total, main.attachments().floor_bytes) == (64 * 2**20, 5)
        assert "main backend only" in kg.refused("scans.count").reason
        made = kg("scans.add", attachments=[{"role": "content", "content_ref": put(kg, b"front")}])
        assert attached(kg, made["id"]) == {"content": b"front"}
        assert rows(kg, "attachments") == 1


def test_a_small_budget_or_a_secondary_with_attachments_stops_boot(store_path, store_key, tmp_path):
    side, config = shutil.copy(store_path, tmp_path), tmp_path / "khive.toml"
    with Client(Path(side), store_key) as kg:
        attach(kg, kg.entity("Holder"), "content", b"stray")
    for text, says in (
        (f"runtime.blob_hydration_bytes = {64 * 2**20 - 1}", "blob_hydration_bytes"),
        (f'backends = [{{name = "main", path = "{store_path}"}}, {{name = "side", path = "{side}"}}]', "attachments"),
    ):
        config.write_text(text)
        with pytest.raises(BootError, match=says):
            open_store(store_path, store_key.recovery_key, config=config)


def test_files_are_attached_under_their_names_and_never_replace_anything(kg, tmp_path, store_path):
    holder, scan, odd = kg.entity("Holder"), tmp_path / "scan.png", tmp_path / "two\nlines.tar.gz"
    scan.write_bytes(b"one"), odd.write_bytes(b"odd")
    reply = kg("desktop.attach_files", id=holder, paths=[str(scan), str(odd), str(scan)])
    assert [each["media_type"] for each in reply["attachments"]] == ["image/png", None, "image/png"]
    scan.write_bytes(b"two")
    kg("desktop.attach_files", id=holder, paths=[str(scan)])
    assert attached(kg, holder) == {"scan.png": b"one", "two lines.tar.gz": b"odd", "scan (2).png": b"two"}
    with (large := tmp_path / "large").open("wb") as file:
        file.truncate(MAX_BLOB_BYTES + 1)
    scan.write_bytes(b"three")
    for path, says in (
        (large, "64 MiB"),
        (tmp_path, "folder"),
        (tmp_path / "no", "cannot read"),
        (store_path, "store"),
    ):
        assert says in kg.refused("desktop.attach_files", id=holder, paths=[str(scan), str(path)]).reason
    assert rows(kg, "blobs") == 3


def test_an_attachment_is_renamed_and_saved_out(kg, tmp_path, store_path):
    holder, copy, vault = kg.entity("Holder"), tmp_path / "copy", tmp_path / "vault"
    attach(kg, holder, "a", b"first"), attach(kg, holder, "b", b"second")
    for role, name, code in (("a", "b", "conflict"), ("a", "", "invalid_input"), ("c", "d", "invalid_input")):
        assert kg.refused("desktop.rename_attachment", id=holder, role=role, name=name).code == code
    kg("desktop.rename_attachment", id=holder, role="a", name="c")
    for role in ("b", "c"):
        assert kg("desktop.save_attachment", id=holder, role=role, path=str(copy))["encrypted"] is False
    assert (copy.read_bytes(), stat.S_IMODE(copy.stat().st_mode), list(tmp_path.iterdir())) == (b"first", 0o600, [copy])
    vault.mkdir(), (vault / "page.md").write_text("A page")
    kg("desktop.add_folder", path=str(vault))
    for path, says in ((store_path, "over a store"), (vault / "a", "watched"), (tmp_path / "no" / "a", "cannot write")):
        assert says in kg.refused("desktop.save_attachment", id=holder, role="c", path=str(path)).reason


def test_an_attachment_keeps_the_entity_of_a_file_that_is_deleted(kg, tmp_path, monkeypatch):
    monkeypatch.setattr("khive_desktop.packs.desktop.pages.folders.verbs._SETTLING_SECONDS", 0)
    for name in ("Kept", "Gone", "Staying"):
        (tmp_path / f"{name}.md").write_text(name)
    folder = kg("desktop.add_folder", path=str(tmp_path))["folder"]["id"]
    attach(kg, kg.get(id="Kept")["id"], "scan", b"mine")
    (tmp_path / "Kept.md").unlink(), (tmp_path / "Gone.md").unlink()
    kg("desktop.compare_folder", id=folder)
    assert kg.names() == ["Kept", "Staying"]
