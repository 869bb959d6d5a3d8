import pytest
from pytest import approx  # noqa: PT013

from khive_desktop.runtime.settings import RuntimeSettings
from tests.packs.client import NO_SUCH_ID


def events_of(mind):
    return {profile["id"]: profile["total_events"] for profile in mind("brain.profiles")}


def test_with_no_profile_it_lasts_and_can_be_undone(opening):
    with opening() as mind:
        memory = mind.remember("tides")
        before = mind.recall("tides")[0]["rank_score"]
        reply = mind("memory.feedback", target_id=memory, signal="useful")
        assert reply == {"ok": True, "target_id": memory, "signal": "useful"}
        assert mind.recall("tides")[0]["rank_score"] == approx(before * 1.05)
        assert events_of(mind) == {"balanced-recall-v1": 0}
        mind.restart()
        assert mind.recall("tides")[0]["rank_score"] == approx(before * 1.05)
        mind.undo()
        assert mind.recall("tides")[0]["rank_score"] == approx(before)


def test_it_goes_to_the_configured_profile_and_else_to_the_bound_one(mind, scout):
    memory = mind.remember("tides")
    mind("brain.create_profile", name="bound"), mind("brain.create_profile", name="configured")
    mind("brain.bind", profile_id="bound", actor="scout", consumer_kind="recall")
    for profile in ("bound", "configured"):
        mind("memory.feedback", target_id=memory, signal="wrong", by=scout)
        (hit,) = mind.recall("tides", by=scout, include_breakdown=True)
        assert (hit["serve_attribution"], hit["served_by_profile_id"]) == ("profile", profile)
        assert hit["breakdown"]["feedback_factor"] == approx(0.95)
        mind.registry.runtime.settings = RuntimeSettings(brain_profile="configured")
    assert events_of(mind) == {"balanced-recall-v1": 0, "bound": 1, "configured": 1}
    assert mind.recall("tides", profile_id="bound")[0]["served_by_profile_id"] == "bound"


def test_a_serving_profile_replaces_the_weights(mind):
    memory, other = mind.remember("tides", salience=1, decay_factor=0), mind.remember("moon")
    for _ in range(10):
        mind("brain.feedback", target_id=other, signal="useful")
    assert mind.parts("tides")[memory]["weighted"] == approx({"relevance": 0.21, "salience": 0.2, "temporal": 0.1})
    weighted = mind.parts("tides", profile_id="balanced-recall-v1")[memory]["weighted"]
    assert weighted == approx({"relevance": 0.21 / 1.4, "salience": 0.6 / 1.4, "temporal": 0.1 / 1.4})


def test_an_unreadable_profile_does_not_cost_the_recall(mind):
    mind.remember("tides")
    mind.registry.runtime.settings = RuntimeSettings(brain_profile="gone")
    (hit,) = mind.recall("tides")
    assert (hit["serve_attribution"], "served_by_profile_id" in hit) == ("unattributed", False)


def test_bad_feedback(mind):
    memory = mind.remember("tides")
    for target, signal, code in (
        (memory[:8], "useful", "invalid_input"),
        (memory, "great", "invalid_input"),
        (NO_SUCH_ID, "useful", "not_found"),
    ):
        assert mind.refused("memory.feedback", target_id=target, signal=signal).code == code


@pytest.mark.parametrize("packs", [["kg", "memory"], ["kg", "desktop", "memory"]])
def test_memory_needs_no_brain(opening, packs):
    with opening(packs=packs) as mind:
        memory = mind.remember("tides")
        mind("memory.feedback", target_id=memory, signal="useful")
        assert mind.parts("tides")[memory]["feedback_factor"] > 1
