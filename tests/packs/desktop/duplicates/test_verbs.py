import asyncio

import pytest

from khive_desktop.analysis import worker
from khive_desktop.packs.desktop.duplicates.scanning import scan
from tests.analysis.matching.words import words
from tests.packs.client import NO_SUCH_ID, Client

PLANTED = [
    ["Ada Lovelace", "A. A. Lovelace"],
    ["Alan Turing", "A. M. Turing"],
    ["Backpropagation", "Back-propagation"],
    ["Douglas Engelbart", "Doug Engelbart"],
    ["Unix", "UNIX"],
    ["Xerox PARC", "Palo Alto Research Center"],
]


def suggested(kg, field="id", **params):
    return [[member[field] for member in group["members"]] for group in kg("desktop.duplicates", **params)["groups"]]


def test_the_sample_in_memory_gives_its_planted_duplicates_with_the_original_first():
    with Client() as kg:
        kg("desktop.add_sample")
        found = kg("desktop.duplicates")["groups"]
        assert sorted([member["name"] for member in group["members"]] for group in found) == PLANTED
        assert [group["score"] for group in found] == sorted((group["score"] for group in found), reverse=True)
        assert kg("desktop.duplicates", limit=2)["groups"] == found[:2]


def test_meaning_is_evidence_once_the_sample_is_embedded(with_model, kg):
    kg("desktop.add_sample")
    asyncio.run(kg.registry.runtime.reindex())
    found = kg("desktop.duplicates")["groups"]
    assert sorted([member["name"] for member in group["members"]] for group in found) == PLANTED
    assert any("related in meaning" in group["reasons"] for group in found)


def test_deleted_entities_and_other_namespaces_are_left_out(kg):
    assert suggested(kg) == []
    _, gone = kg.entities("Lambda calculus", "lambda calculus")
    kg.delete(id=gone)
    elsewhere = [kg.entity(name, namespace="work") for name in ("Lambda calculus", "Lambda-calculus")]
    assert suggested(kg) == []
    assert suggested(kg, namespace="work") == [elsewhere]


@pytest.mark.parametrize(
    "tables",
    [
        ("id,name\nx-7071,Apple tree\nx-8082,Pear", "id,name\nx-7071,Oak tree\nx-8082,Elm"),
        ("id,town\nrec-1-org,Bonn\nrec-2-org,Cork", "id,fruit\nrec-1-dup,Fig\nrec2-org,Yam"),
    ],
    ids=["beside a name", "in place of a name"],
)
def test_a_row_id_is_no_evidence(kg, tmp_path, tables):
    (tmp_path / "a.csv").write_text(tables[0])
    (tmp_path / "b.csv").write_text(tables[1])
    kg.take(tmp_path / "a.csv", tmp_path / "b.csv")
    assert len(kg.ids("entity")) == 4
    assert suggested(kg) == []


def test_a_verdict_is_one_step_that_survives_a_restart_and_can_be_undone(kg):
    ids = kg.entities("Lambda calculus", "lambda calculus", "Lambda-calculus")
    assert kg("desktop.not_duplicates", ids=ids) == {"pairs": 3}
    kg.restart()
    assert suggested(kg) == []
    assert kg.undo()["name"] == "Mark “Lambda calculus” and 2 others as not duplicates"
    assert suggested(kg) == [ids]


def test_dropping_one_member_leaves_the_rest_and_follows_their_merge(kg):
    odd, kept, absorbed = kg.entities("Lambda calculus", "lambda calculus", "Lambda-calculus")
    details = {"inventor": "Alonzo Church", "born": 1936}
    for each in (kept, absorbed):
        kg.update(id=each, properties=details)
    kg("desktop.not_duplicates", ids=[odd], apart_from=[absorbed])
    assert suggested(kg) == [[kept, absorbed]]
    kg.merge(into_id=kept, from_id=absorbed)
    assert suggested(kg) == []


def test_a_verdict_that_says_nothing_or_contradicts_itself_is_refused(kg):
    one, other = kg.entities("Unix", "UNIX")
    assert "two different" in str(kg.refused("desktop.not_duplicates", ids=[one, one]))
    assert "in both" in str(kg.refused("desktop.not_duplicates", ids=[one, other], apart_from=[one]))
    assert NO_SUCH_ID in str(kg.refused("desktop.not_duplicates", ids=[one, NO_SUCH_ID]))


def test_merges_in_the_store_are_learnt_from(kg):
    word = words(5)
    left, *pairs = [kg.entities(firm, f"{firm} {word()}", kind="org") for firm in [word(2) for _ in range(14)]]
    assert left not in suggested(kg)
    for kept, absorbed in pairs:
        kg.merge(into_id=kept, from_id=absorbed)
    assert suggested(kg) == [left]


async def test_a_scan_reports_progress_and_ends_its_process_when_cancelled(registry):
    await registry.dispatch("desktop.add_sample", {})
    fractions = []
    assert len(await scan(registry.runtime.store, lambda stage, fraction: fractions.append(fraction))) == len(PLANTED)
    assert fractions == sorted(fractions)
    assert 0 == fractions[0] < fractions[-1] <= 1

    started = asyncio.Event()
    task = asyncio.ensure_future(scan(registry.runtime.store, lambda stage, fraction: started.set()))
    await started.wait()
    (busy,) = worker._busy
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    assert busy.process.poll() is not None


def test_authors_of_a_real_library_join_their_initials_and_not_their_namesakes(kg, data):
    kg.take(data / "graphs" / "zotero-ecology.bib")
    group_of = {name: names for names in suggested(kg, "name") for name in names}
    assert group_of["J. Elith"][0] == "Jane Elith"
    assert "Geoffrey Hinton" in group_of["G. E. Hinton"]
    assert not {"Jason D. Lee", "Jonathan S. F. Lee", "J. A. Lockwood", "T. E. Harris"} & group_of.keys()
