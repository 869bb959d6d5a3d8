import asyncio
import os

import pytest

from khive_desktop.host.backups import write_copies
from khive_desktop.model.errors import Damaged
from khive_desktop.store.checking import check, is_sound
from khive_desktop.store.file import PAGE_BYTES
from tests.packs.client import Client
from tests.store.backups.harm import as_after_a_crash, flip, pages_of, tamper


@pytest.fixture
def filled(store_path, store_key, tmp_path):
    (scan := tmp_path / "scan.bin").write_bytes(os.urandom(3 * PAGE_BYTES))
    with Client(store_path, store_key) as kg:
        ada, engine = kg.entities("Ada", "Engine")
        kg.edge(ada, "extends", engine)
        kg.note("Note G " * 2000, ada)
        kg("desktop.attach_files", id=ada, paths=[str(scan)])
        kg.update(id=ada, description="A countess")
    return store_path


def faults(path, key):
    return {finding.part: finding.faults for finding in check(path, key) if finding.faults}


def test_a_sound_store_passes_and_is_not_touched(filled, store_key):
    before = {path: path.read_bytes() for path in filled.parent.iterdir()}
    assert is_sound(check(filled, store_key))
    assert {path: path.read_bytes() for path in filled.parent.iterdir()} == before


def test_a_flipped_bit_in_any_page_is_named_and_never_copied(filled, store_key, tmp_path):
    (folder := tmp_path / "copies").mkdir()
    for page in range(1, pages_of(filled) + 1):
        flip(filled, page)
        assert faults(filled, store_key) == {"pages": [f"1 page of the file changed after being written (page {page})"]}
        with pytest.raises(Damaged, match=f"page {page}"):
            write_copies({filled: store_key}, folder / "copy.khive")
        flip(filled, page)
    assert not list(folder.iterdir())


def test_a_file_that_lost_its_last_page_fails(filled, store_key):
    os.truncate(filled, filled.stat().st_size - PAGE_BYTES)
    assert "cut short" in faults(filled, store_key)["pages"][0]


def test_a_page_put_back_from_an_earlier_state_has_a_good_hmac_and_still_fails(filled, store_key):
    earlier = filled.read_bytes()
    tamper(filled, store_key, "UPDATE entities SET id = id || 'x'")
    later = filled.read_bytes()
    start = max(at for at in range(0, len(earlier), PAGE_BYTES) if earlier[at : at + 64] != later[at : at + 64])
    filled.write_bytes(later[:start] + earlier[start : start + PAGE_BYTES] + later[start + PAGE_BYTES :])
    assert list(faults(filled, store_key)) == ["structure"]


@pytest.mark.parametrize(
    ("sql", "part", "said"),
    [
        ("UPDATE notes_text_content SET c1 = 'other words'", "structure", "notes_text"),
        ("DELETE FROM entities_text", "search", "it lacks 2 entities"),
        ("UPDATE notes SET deleted_at = 1", "search", "it holds 1 note too many"),
        ("DELETE FROM entity_names", "search", "the names of 2 entities"),
        ("DELETE FROM steps WHERE id = 2", "history", "gap before 1 step"),
        ("DELETE FROM changes WHERE step = 1", "history", "no changes for 1 step"),
        ("UPDATE changes SET before = '{' WHERE before NOTNULL", "history", "cannot be read"),
        ("UPDATE edges SET target_seq = 800 WHERE relation = 'extends'", "references", "target of 1 edge is missing"),
        ("UPDATE attachments SET record_seq = 800", "references", "record of 1 attachment is missing"),
        ("DELETE FROM blobs", "references", "content of 1 attachment is missing"),
        ("DROP TABLE entity_keys", "references", "no such table"),
        ("UPDATE blob_chunks SET bytes = zeroblob(length(bytes))", "attachments", "“scan.bin” is not what was"),
    ],
)
def test_rows_that_disagree_are_found(filled, store_key, sql, part, said):
    tamper(filled, store_key, sql)
    found = faults(filled, store_key)
    assert list(found) == [part]
    assert said in " ".join(found[part])


@pytest.mark.usefixtures("lasting_log")
def test_the_log_of_a_crashed_store_is_checked_too(kg, store_path, store_key, tmp_path):
    kg.entities("Ada", "Charles", "Mary")
    asyncio.run(kg.registry.runtime.store.flush_events())
    crashed = as_after_a_crash(store_path, tmp_path / "crashed.khive")
    flip(log := tmp_path / "crashed.khive-wal", 2)
    assert log.name in faults(crashed, store_key)["pages"][0]
    flip(log, 2)
    assert is_sound(check(crashed, store_key))
