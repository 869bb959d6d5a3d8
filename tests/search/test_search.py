import random
import re
import tarfile
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.packs.client import Client, pick

NAMES = ["Kurt Gödel", "C", "C++", "C#", "中国好声音", "東京タワー", "Computing machinery", "Spiderman", "Łukasiewicz"]


@pytest.fixture(scope="module")
def library():
    with Client() as kg:
        kg.entities(*NAMES)
        yield kg


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("GODEL", "Kurt Gödel"),
        ("lukasiewicz", "Łukasiewicz"),
        ("computers", "Computing machinery"),
        ("unrelated machi", "Computing machinery"),
        ("computi", "Computing machinery"),
        ("derma", "Spiderman"),
        ("声音", "中国好声音"),
        ("東京", "東京タワー"),
        ("c", "C"),
        ("learn c++", "C++"),
        ("C#", "C#"),
    ],
)
def test_what_a_query_finds_first(library, query, first):
    assert library.found(query)[0] == first


@given(st.lists(st.sampled_from([*"\"'*^:()-+{},%_\0 ", "AND", "NEAR", "name"]) | st.characters(codec="utf-8")))
def test_no_input_acts_as_index_syntax(library, pieces):
    assert "Kurt Gödel" in library.found("".join(pieces) + " kurt", limit=20)
    assert set(library.found("".join(pieces))) <= set(NAMES)


def test_entities_are_scored_by_rank_with_a_bonus_for_the_exact_name(kg):
    kg.entity("Moon", description="It raises the tide.")
    kg.entities("Tide tables", "TIDE")
    hits = kg.search(kind="entity", query="tide")
    assert [pick(hit, "title", "score") for hit in hits] == [
        ("TIDE", 1 / 11 + 0.5),
        ("Tide tables", 1 / 12),
        ("Moon", 1 / 13),
    ]
    assert pick(hits[2], "entity_kind", "snippet", "source") == ("concept", "It raises the tide.", "text")
    assert kg.found("tide", min_score=0.5) == ["TIDE"]


def test_notes_are_weighed_by_salience_and_hidden_once_superseded(kg):
    old, new = kg.note("tide", salience=0.0), kg.note("tide tables")
    hits = kg.search(kind="note", query="tide")
    assert [pick(hit, "id", "score") for hit in hits] == [(new, 0.75 / 62), (old, 0.5 / 61)]
    kg.edge(new, "supersedes", old)
    assert kg.found("tide", "note") == ["tide tables"]
    assert len(kg.found("tide", "note", include_superseded=True)) == 2


@pytest.mark.parametrize(
    "filters",
    [
        {"kind": "document"},
        {"entity_type": "Article"},
        {"tags": ["other", "SEA"]},
        {"properties": {"year": 1990, "open": True}},
    ],
)
def test_filters_act_before_the_cut(kg, filters):
    decoys = [{"name": "tide", "properties": {"year": 1990, "open": 1}}] * 5
    kg.create(kind="concept", items=decoys)
    kg.entity("A long paper on the tide", "paper", tags=["sea"], properties={"year": 1990, "open": True})
    assert kg.found("tide", limit=1, **filters) == ["A long paper on the tide"]


@pytest.mark.parametrize("wrong", [{"kind": "edge"}, {"kind": "note", "entity_type": "paper"}, {"note_kind": "head"}])
def test_a_filter_of_another_substrate_is_refused(kg, wrong):
    assert kg.refused("search", **{"kind": "entity", "query": "x"} | wrong).code == "invalid_input"


def test_the_index_follows_each_change_at_once(kg):
    a = kg.entity("Ebb", description="falling water")
    kg.update(id=a, name="Flood", description="rising")
    assert (kg.found("falling"), kg.found("rising"), kg.found("ebb")) == ([], ["Flood"], ["Flood"])
    kg.delete(id=a)
    assert kg.found("flood") == []
    kg.restore(id=a)
    assert (kg.found("flood"), kg.found("flood", namespace="other")) == (["Flood"], [])


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Spidreman", "Spiderman"),
        ("spidermn", "Spiderman"),
        ("xpidermn", "Spiderman"),
        ("gödle", "Kurt Gödel"),
        ("lukasei", "Łukasiewicz"),
        ("kurt g", "Kurt Gödel"),
        ("unrelated ma", "Computing machinery"),
    ],
)
def test_a_name_is_found_mistyped_or_half_typed(library, query, first):
    assert library.found(query)[0] == first


def test_a_word_that_exists_is_not_corrected_and_new_names_are_learnt(kg):
    kg.entities("Time", "Moon")
    assert (kg.found("tide"), kg.found("mon.")) == (["Time"], [])
    kg.entity("Sea", description="It has a tide.")
    kg.entity("Lovelace")
    kg.note("Ask Lovelace.")
    assert (kg.found("tide"), kg.found("lovelase"), kg.found("lovelase", "note")) == (
        ["Sea"],
        ["Lovelace"],
        ["Ask Lovelace."],
    )


def test_common_words_count_only_when_there_are_no_others(kg):
    kg.entities("The Who", "The Moon and the Sun")
    assert (kg.found("the moon"), kg.found("who the")[0]) == (["The Moon and the Sun"], "The Who")


def test_a_two_character_word_finds_every_note_of_the_chinese_vault_that_holds_it(kg, data):
    with tarfile.open(data / "vaults" / "obsidian-help-zh.tar.gz") as vault:
        texts = [vault.extractfile(each).read().decode() for each in vault if each.name.endswith(".md")]
    made = kg.create(kind="note", items=[{"content": text} for text in texts])["results"]
    pairs = sorted({pair for text in texts for pair in re.findall("(?=([\u4e00-\u9fff]{2}))", text)})
    for word in ["笔记", "链接", "插件", *random.Random(0).sample(pairs, 30)]:
        holding = {each["result"]["id"] for each, text in zip(made, texts, strict=True) if word in text}
        assert holding <= {hit["id"] for hit in kg.search(kind="note", query=word, limit=1000)}


def test_a_hit_on_a_pages_text_names_its_entity(kg):
    kg("desktop.save_page", name="Harbour log", text="The ferry was late.")
    (hit,) = kg.search(kind="note", query="ferry")
    assert pick(hit, "title", "entity_id") == ("Harbour log", kg.get(id="Harbour log")["id"])


def test_a_part_of_a_name_follows_many_renamings(kg):
    entity = kg.entity("Spiderman")
    for old, new in pairwise(["Spiderman", "Batwoman", "Aqualad", "Supergirl", "Ironheart"]):
        kg.update(id=entity, name=new, keep_old_name=False)
        assert (kg.found(old[1:-1]), kg.found(new[2:-1]), kg.found(f"{new[:3]}x{new[3:]}")) == ([], [new], [new])


def test_a_record_with_only_one_common_word_of_several_comes_last_and_is_still_found(kg, monkeypatch):
    monkeypatch.setattr("khive_desktop.search.text.COMMON_FROM_RECORDS", 3)
    for name in ("Salt salt", "Salt mine", "Water mill", "Still water", "Water and salt", "An old brine pan of iron"):
        kg.create(kind="concept", name=name, skip_dedup_check=True)
    found = kg.found("brine salt water")
    assert (set(found[:2]), len(found)) == ({"Water and salt", "An old brine pan of iron"}, 6)
    assert kg.found("salt")[0] == "Salt salt"


def test_a_filter_finds_what_ranks_far_below_the_top(kg):
    kg.create(kind="concept", items=[{"name": f"Tide {number}"} for number in range(200)])
    kg.entity("A long biography of one who measured the tide", "person")
    assert kg.found("tide", entity_kind="person", limit=1) == ["A long biography of one who measured the tide"]
