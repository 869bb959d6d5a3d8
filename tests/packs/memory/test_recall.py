import asyncio
import math

import pytest
from pytest import approx  # noqa: PT013

from khive_desktop.model.errors import DeadlineExceeded
from khive_desktop.model.steps import Author
from khive_desktop.model.time import iso_to_micros, now_micros
from khive_desktop.packs.memory import recall
from khive_desktop.packs.memory.remember import RememberParams, add_memory
from khive_desktop.runtime.presentation import present


def remember_all(client, texts):
    def run(tx):
        return [add_memory(tx, RememberParams(content=text), None).id for text in texts]

    return asyncio.run(client.registry.runtime.store.write(Author("test"), run))


def test_a_hit_and_its_whole_formula(mind):
    memory = mind.remember("The tides follow the moon", salience=0.8, decay_factor=0.02, memory_type="semantic")
    mind.alter(memory, days_old=30)
    (hit,) = mind.recall("tide")
    expected = 0.7 * 0.3 + 0.2 * (0.8 * math.exp(-0.6)) ** 1.5 + 0.1 * 0.5
    assert hit == {
        "id": memory,
        "full_id": memory,
        "score": approx(expected),
        "rank_score": approx(expected),
        "raw_score": None,
        "content": "The tides follow the moon",
        "salience": 0.8,
        "decay_factor": 0.02,
        "memory_type": "semantic",
        "created_at": mind.get(id=memory)["created_at"],
        "serve_attribution": "unspecified",
    }


@pytest.mark.parametrize(
    "params",
    [
        *({"query": query} for query in ("", "a", "1 2 3", "a1", "?!", "aaaa", "a a a", "aaa bbb", "潮潮潮潮")),
        {"min_score": 101},
        {"min_score": -1},
        {"tag_mode": "some"},
        {"memory_type": "other"},
        {"fusion_strategy": "best"},
        {"created_after": "2026-01-01"},
        {"created_before": "2026-01-01T00:00:00"},
        {"created_after": "2026-01-01T00:00:00Z", "created_before": "2026-01-01T01:00:00+01:00"},
    ],
)
def test_bad_arguments(mind, params):
    assert mind.refused("memory.recall", **{"query": "tides"} | params).code == "invalid_input"


def test_any_words_find_it_and_none_act_as_syntax(mind):
    sea, code = mind.remember("潮汐很高"), mind.remember('C++ and "NEAR" computation')
    assert mind.recalled("潮") == [sea]
    assert mind.recalled("c++ or") == mind.recalled('NEAR(" *:') == mind.recalled("comp") == [code]


def test_an_unknown_model_or_profile_is_named(mind):
    assert mind.refused("memory.recall", query="tides", embedding_model="x").code == "unknown_model"
    assert mind.refused("memory.recall", query="tides", profile_id="x").code == "not_found"


def test_the_call_has_a_deadline(mind, monkeypatch):
    assert recall.DEADLINE_SECONDS == 30
    monkeypatch.setattr(recall, "DEADLINE_SECONDS", 0)
    with pytest.raises(DeadlineExceeded):
        mind.recall("tides")


def test_other_notes_never_crowd_memories_out(compass):
    memory = compass.remember("a long remark that mentions north once among many other words slant")
    compass.create(kind="observation", items=[{"content": "north north"}] * 400)
    asyncio.run(compass.registry.runtime.reindex())
    for strategy in ("keyword_only", "vector_only"):
        assert compass.recalled("north", fusion_strategy=strategy) == [memory]


def test_candidates_and_limits(compass):
    remember_all(compass, [f"north {n}" for n in range(160)])
    assert len(compass.recall("north")) == 10
    assert len(compass.recall("north", limit=50, top_k=3)) == 3
    assert len(compass.recall("north", top_k=500)) == 100
    for strategy in ("keyword_only", "vector_only"):
        assert len(compass.recall("north", limit=500, fusion_strategy=strategy)) == 150


def test_vector_hits_count_from_a_cosine_of_a_tenth(compass):
    slant, faint, _ = (compass.remember(word) for word in ("slant", "faint", "askew"))
    hits = compass.recall("north")
    assert [(hit["id"], hit["raw_score"]) for hit in hits] == [(slant, approx(0.6, 0.01)), (faint, approx(0.15, 0.01))]
    assert all(hit["score"] == hit["raw_score"] for hit in hits)


@pytest.mark.parametrize(
    ("strategy", "fused"),
    [
        ("weighted", {"north slant": 0.72, "polar": 0.7, "faint": 0.105}),
        ("union", {"north slant": 1, "polar": 1, "faint": 0.15}),
        ("rrf", {"north slant": 1 / 61 + 1 / 62, "polar": 1 / 61, "faint": 1 / 63}),
        ("vector_only", {"north slant": 0.6, "polar": 1, "faint": 0.15}),
    ],
)
def test_fusion(compass, strategy, fused):
    ids = {text: compass.remember(text) for text in fused}
    worst, best = min(fused.values()), max(fused.values())
    expected = {ids[text]: 0.15 + 0.67 * (score - worst) / (best - worst) for text, score in fused.items()}
    found = compass.parts("north", fusion_strategy=strategy)
    assert {id_: parts["relevance"] for id_, parts in found.items()} == approx(expected, abs=0.001)
    assert compass.recalled("north", fusion_strategy="keyword_only") == [ids["north slant"]]


def test_decay_reorders_and_only_a_young_event_gets_the_bonus(mind):
    kept, faded = (mind.remember(f"tides {n}", salience=0.9, decay_factor=n / 10) for n in (0, 1))
    young, fact, future = (
        mind.remember("tides 2"),
        mind.remember("tides 3", memory_type="semantic"),
        mind.remember("tides 4"),
    )
    for memory, days in ((kept, 7.1), (faded, 7.1), (young, 6.9), (future, -5)):
        mind.alter(memory, days_old=days)
    parts = mind.parts("tides")
    assert [parts[each]["fresh_bonus"] for each in (kept, young, fact)] == [0, 0.05, 0]
    assert (parts[future]["temporal"], parts[future]["effective_salience"]) == (1, 0.3)
    assert list(parts).index(kept) < list(parts).index(faded)


def test_entity_names_boost_whole_words_and_default_to_those_in_the_query(mind):
    whole, inside = mind.remember("notes by ADA  Lovelace"), mind.remember("notes by Nevada Lovelaces")

    def boosts(query, **params):
        parts = mind.parts(query, **params)
        return parts[whole]["entity_boost"], parts[inside]["entity_boost"]

    assert boosts("notes", entity_names=["Ada Lovelace"]) == (1.3, 1)
    assert boosts("notes of Ada Lovelace?") == (1, 1)
    mind.entity("Ada Lovelace", "person")
    assert boosts("notes of Ada Lovelace?") == (1.3, 1)
    assert boosts("notes of Ada Lovelace?", entity_names=[]) == (1, 1)


def test_filters(mind):
    low = mind.remember("tides one", salience=0.1, tags=["Sea", "salt"])
    high = mind.remember("tides two", salience=0.9, tags=["sea", "moon"], memory_type="semantic")
    second = mind.get(id=high)["created_at"]
    assert iso_to_micros(mind.get(id=low)["created_at"]) < iso_to_micros(second)
    floor = mind.recall("tides")[0]["score"] - 0.001
    for params in (
        {"min_salience": 0.9},
        {"memory_type": "semantic"},
        {"tags": ["sea", "moon"], "tag_mode": "all"},
        {"created_after": second},
        {"min_score": floor},
        {"score_floor": 100 * floor},
    ):
        assert mind.recalled("tides", **params) == [high]
    assert mind.recalled("tides", tags=["sea", "sun"]) == [high, low]
    assert mind.recalled("tides", created_before=second) == [low]


def test_a_superseded_memory_is_dropped(mind):
    old, new = mind.remember("tides at six"), mind.remember("tides at seven")
    mind.edge(new, "supersedes", old)
    assert mind.recalled("tides") == [new]


def test_a_repeat_loses_a_tenth_and_ties_go_by_id(mind):
    twins = remember_all(mind, [f"{'tides ' * 17}{n}" for n in range(3)])
    hits = mind.recall("tides")
    assert [hit["id"] for hit in hits] == sorted(twins)
    assert [hit["rank_score"] for hit in hits[1:]] == approx([hits[0]["rank_score"] - 0.1] * 2)


def test_the_size_limit(mind):
    for letter in "abc":
        mind.remember(f"tides {letter * 7994}")
    assert [hit["truncated"] for hit in mind.recall("tides")] == [True, True]
    short = mind.recall("tides", full_content=False)
    assert [(len(hit["content"]), hit["content"][-1], "truncated" in hit) for hit in short] == [(201, "…", False)] * 3
    mind.remember(f"moon {'z' * 16_000}")
    assert mind.recall("moon") == {"results": [], "truncated": True}


def test_missing_or_spoilt_values_show_as_their_defaults(mind):
    memory = mind.remember("tides", salience=0.9, decay_factor=1, memory_type="semantic")
    mind.update(id=memory, salience=None, decay_factor=None, properties={"memory_type": 7, "tags": 7})
    (hit,) = mind.recall("tides")
    assert (hit["salience"], hit["decay_factor"], hit["memory_type"]) == (0.3, 0.01, "episodic")


def test_agents_get_short_scores_and_ids_that_they_can_pass_back(mind):
    memory = mind.remember("tides", salience=0.123456)
    (hit,) = present("memory.recall", mind.recall("tides"), "agent", now_micros())
    assert (hit["id"], hit["full_id"], hit["salience"]) == (memory[:8], memory, 0.123)
    for verb in ("memory.feedback", "brain.feedback"):
        assert present(verb, mind(verb, target_id=memory, signal="useful"), "agent", 0)["target_id"] == memory


def test_recall_follows_every_change_by_any_program(with_compass):
    with with_compass() as one, with_compass() as other:
        memory, steady = one.remember("polar"), one.remember("slant")
        assert other.recalled("north") == [memory, steady]
        one.update(id=memory, content="askew")
        assert other.recalled("north") == [steady]
        one.undo()
        assert other.recalled("north") == [memory, steady]
        one.delete(id=memory)
        assert other.recalled("north") == [steady]
        one.restore(id=memory)
        assert other.recalled("north") == [memory, steady]


def test_a_broken_model_leaves_the_words(compass):
    memory = compass.remember("north")
    compass.registry.runtime.embedders["first"].embed = lambda texts: 1 / 0
    assert compass.recalled("north") == [memory]


def test_a_short_lived_program_recalls_by_meaning_with_the_real_model(with_model, opening):
    with opening() as first:
        memory = first.remember("The puppy chewed my slippers")
        first.remember("Quarterly tax returns are due in April")
    with opening() as second:
        assert second.recalled("dog damaged footwear")[0] == memory
