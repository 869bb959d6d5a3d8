import pytest
from pytest import approx  # noqa: PT013

from khive_desktop import Identity
from khive_desktop.host.agents import access_to
from khive_desktop.store.verdicts import givers
from tests.packs.client import AGENT, NO_SUCH_ID, Client, pick

DEFAULT = "balanced-recall-v1"
START = {"relevance": (7, 3), "salience": (2, 8), "temporal": (1, 9)}


@pytest.fixture
def kg():
    with Client() as client:
        yield client


def estimates(kg, profile=DEFAULT):
    state = kg("brain.profile", profile_id=profile)["state"]
    return {name: pick(each, "alpha", "beta") for name, each in (state.pop("records") | state).items()}


def bind(kg, name, **params):
    kg("brain.create_profile", name=name)
    return kg("brain.bind", profile_id=name, **params)


def resolved(kg, **params):
    return kg("brain.resolve", consumer_kind="recall", **params)["resolved_profile_id"]


def test_the_default_profile_is_there_from_the_start(kg):
    (profile,) = kg("brain.profiles")
    assert set(profile) == {"id", "description", "consumer_kind", "lifecycle", "total_events", "created_at"}
    assert pick(profile, "id", "consumer_kind", "lifecycle", "total_events") == (DEFAULT, "recall", "active", 0)
    assert estimates(kg) == START
    assert kg("brain.profile", profile_id=DEFAULT)["state"]["relevance"]["mean"] == 0.7
    assert kg.refused("brain.profile", profile_id="other").code == "not_found"


def test_names(kg):
    made = kg("brain.create_profile", name="Keen-2", description="Sharp")
    assert pick(made, "id", "description", "consumer_kind") == ("Keen-2", "Sharp", "recall")
    for name in ("Keen-2", DEFAULT, "", "two words", "under_score", "x\n"):
        assert kg.refused("brain.create_profile", name=name).code == "invalid_input"


def test_the_lifecycle_ends_read_only(kg):
    note = kg.note("tides")
    for verb, lifecycle in (("deactivate", "inactive"), ("activate", "active"), ("archive", "archived")):
        assert kg(f"brain.{verb}", profile_id=DEFAULT)["lifecycle"] == lifecycle
        listed = [each for each in ("active", "inactive", "archived") if kg("brain.profiles", lifecycle=each)]
        assert listed == [lifecycle]
    for verb in ("activate", "deactivate", "reset", "bind"):
        assert kg.refused(f"brain.{verb}", profile_id=DEFAULT).code == "invalid_input"
    assert kg.refused("brain.feedback", target_id=note, signal="useful").code == "invalid_input"
    assert kg.refused("brain.profiles", lifecycle="dormant").code == "invalid_input"


@pytest.mark.parametrize(
    ("signal", "good", "bad"),
    [
        ("useful", 1, 0),
        ("explicit_positive", 1.5, 0),
        ("implicit_positive", 0.1, 0),
        ("not_useful", 0, 1),
        ("wrong", 0, 1),
        ("explicit_negative", 0, 1.5),
        ("implicit_negative", 0, 0.1),
        ("correction", 0, 2),
    ],
)
def test_what_each_signal_adds(kg, signal, good, bad):
    note = kg.note("tides")
    kg("brain.feedback", target_id=note, signal=signal)
    relevance = (7, 5) if signal == "correction" else (7, 3)
    changed = {"relevance": relevance, "salience": approx((2 + good, 8 + bad)), note: approx((1 + good, 1 + bad))}
    assert estimates(kg) == START | changed
    (event,) = kg.events("feedback")
    assert (event["target_id"], event["payload"]["signal"]) == (note, signal)


def test_feedback_goes_to_the_profile_that_served(kg):
    entity = kg.entity("Moon")
    kg("brain.create_profile", name="keen")
    kg("brain.feedback", target_id=entity, signal="useful", served_by_profile_id="keen")
    assert (estimates(kg), estimates(kg, "keen")[entity]) == (START, (2, 1))
    assert kg.read(lambda reader: list(givers(reader))) == []
    for params, code in (
        ({"signal": "fine"}, "invalid_input"),
        ({"target_id": NO_SUCH_ID}, "not_found"),
        ({"served_by_profile_id": "other"}, "not_found"),
    ):
        assert kg.refused("brain.feedback", **{"target_id": entity, "signal": "useful"} | params).code == code


def test_a_reset_keeps_the_events_and_needs_an_active_profile(kg):
    kg("brain.feedback", target_id=kg.note("tides"), signal="correction")
    assert kg("brain.reset")["total_events"] == len(kg.events("feedback")) == 1
    assert estimates(kg) == START
    kg("brain.deactivate", profile_id=DEFAULT)
    assert kg.refused("brain.reset").code == "invalid_input"


def test_undo_takes_back_the_owners_feedback_and_leaves_an_agents(kg):
    note = kg.note("tides")
    kg("brain.feedback", target_id=note, signal="useful")
    kg("brain.feedback", target_id=note, signal="wrong", by=AGENT)
    kg("brain.reset")
    kg.undo(), kg.undo()
    assert estimates(kg)[note] == (1, 2)


def test_a_binding_needs_a_profile_and_a_declared_consumer_kind(kg):
    made = kg("brain.bind", profile_id=DEFAULT)
    assert pick(made, "actor", "namespace", "consumer_kind", "priority") == ("*", "*", "*", 0)
    assert kg.refused("brain.bind", profile_id="other").code == "not_found"
    assert "valid: recall, *" in str(kg.refused("brain.bind", profile_id=DEFAULT, consumer_kind="rank"))
    with Client(packs=["kg", "desktop", "brain"]) as bare:
        assert bare.refused("brain.bind", profile_id=DEFAULT, consumer_kind="recall").code == "invalid_input"


def test_the_most_specific_binding_wins_then_priority_then_age(kg):
    assert kg("brain.resolve", consumer_kind="recall") == {"resolved_profile_id": DEFAULT, "matched_binding": False}
    ladder = {
        "anyone": {"priority": 9},
        "kind": {"consumer_kind": "recall"},
        "place": {"namespace": "work"},
        "both": {"namespace": "work", "consumer_kind": "recall"},
        "actor": {"actor": "scout"},
        "urgent": {"actor": "scout", "priority": 1},
    }
    for name, params in ladder.items():
        bind(kg, name, **params)
        assert resolved(kg, actor="scout", namespace="work") == name
    bind(kg, "younger", actor="scout", priority=1)
    assert resolved(kg, by=Identity(actor_id="scout")) == "urgent"
    kg("brain.archive", profile_id="urgent"), kg("brain.deactivate", profile_id="younger")
    assert resolved(kg, actor="scout") == "younger"
    bind(kg, "nameless", actor="local")
    assert resolved(kg) == "kind"
    assert kg("brain.resolve", consumer_kind="other") == {"resolved_profile_id": "anyone", "matched_binding": True}


def test_listing_and_removing_bindings(kg):
    bind(kg, "one", actor="scout"), bind(kg, "two", actor="scribe", namespace="work")
    kg("brain.bind", profile_id="one", actor="scout", priority=3)

    def listed(**params):
        return [pick(each, "profile_id", "priority") for each in kg("brain.bindings", **params)]

    assert (listed(), listed(by=Identity(actor_id="scout"))) == ([], [("one", 3)])
    assert listed(namespace="work") == listed(profile_id="two", actor="scribe") == [("two", 0)]
    assert kg.refused("brain.unbind").code == "invalid_input"
    assert kg("brain.unbind", profile_id="two", actor="scout") == {"removed": 0}
    assert kg("brain.unbind", namespace="work") == {"removed": 1}
    kg.undo()
    assert listed(actor="scribe") == [("two", 0)]


def test_agents_only_read(kg):
    for handler in kg.registry.all_verbs():
        if handler.name.startswith("brain."):
            assert access_to(handler.name) == ("any agent" if handler.category == "Assertive" else "owner only")
