from khive_desktop import open_store
from khive_desktop.model.time import now_micros
from khive_desktop.packs.memory import upkeep


def test_prune_takes_what_meets_any_test_and_undo_brings_it_back(mind):
    weak, level, faded, expired, later = (mind.remember("tides", salience=s) for s in (0.19, 0.2, 0.9, 0.9, 0.9))
    note = mind.note("tides", salience=0)
    mind.alter(faded, days_old=300)
    mind.alter(expired, expires_at=now_micros())
    mind.alter(later, expires_at=(soon := now_micros() + 10**9))
    before = mind.contents()

    def would(**params):
        reply = mind("memory.prune", dry_run=True, **params)
        assert reply.keys() == {"pruned", "dry_run", "namespace", "would_prune"}
        assert (reply["pruned"], mind.contents()) == (0, before)
        return reply["would_prune"]

    assert [would(before=0), would(), would(before=soon - 1), would(before=soon)] == [0, 1, 1, 2]
    assert [would(before=0, min_salience=0.2), would(before=0, min_effective_salience=0.1)] == [1, 1]
    reply = mind("memory.prune", min_salience=0.2, min_effective_salience=0.1)
    assert reply == {"pruned": 3, "dry_run": False, "namespace": "local"}
    assert set(mind.ids("note")) == {level, later, note}
    assert mind.get(id=weak, include_deleted=True)["deleted_at"]
    mind.undo()
    assert mind.contents() == before


def test_prune_acts_in_one_namespace_and_a_large_one_in_a_process_of_its_own(opening, scout, monkeypatch):
    monkeypatch.setattr(upkeep, "_CHILD_FROM_ROWS", 2)
    with opening() as mind:
        mind.remember("tides", by=scout), mind.remember("tides", by=scout), mind.remember("tides")
        assert mind("memory.prune", min_salience=1, by=scout)["pruned"] == 1
        assert mind("memory.prune", min_salience=1, namespace="scout")["pruned"] == 2
        assert mind.recall("tides", by=scout) == []
        assert mind.refused("memory.prune", min_salience=2).code == "invalid_input"


def test_vacuum_shrinks_the_file_and_keeps_its_salt_and_its_contents(opening, store_path, passphrase):
    salt = store_path.read_bytes()[:16]
    with opening() as mind:
        memory, bulk = mind.remember("tides"), mind.remember("ballast " * 100_000)
        mind.delete(id=bulk), mind("desktop.erase", ids=[bulk])
        size, before = store_path.stat().st_size, mind.contents()
        assert mind("memory.vacuum") == {"ok": True}
        assert store_path.stat().st_size < size
        assert (mind.contents(), mind.recalled("tides")) == (before, [memory])
    assert store_path.read_bytes().startswith(salt)
    assert b"tides" not in store_path.read_bytes()
    open_store(store_path, passphrase).close()
