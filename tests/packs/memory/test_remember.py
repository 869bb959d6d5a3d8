import pytest

from khive_desktop import Identity
from tests.packs.client import NO_SUCH_ID, pick


def test_the_reply_and_the_defaults_of_each_type(mind):
    event = mind("memory.remember", content="It rained")
    assert set(event) == {"id", "kind", "salience", "decay_factor", "memory_type", "created_at"}
    assert pick(event, "kind", "salience", "decay_factor", "memory_type") == ("memory", 0.3, 0.01, "episodic")
    fact = mind("memory.remember", content="Rain is wet", memory_type="semantic", tags=["weather"])
    assert fact["salience"] == 0.5
    assert mind.get(id=fact["id"])["properties"] == {"memory_type": "semantic", "tags": ["weather"]}
    given = mind("memory.remember", content="Nothing", salience=0, decay_factor=0)
    assert pick(given, "salience", "decay_factor") == (0, 0)


@pytest.mark.parametrize(
    ("identity", "params", "namespace"),
    [
        (None, {}, "local"),
        (Identity(actor_id="scout"), {}, "scout"),
        (Identity(actor_id="scout", namespace="work"), {}, "scout"),
        (Identity(actor_id="scout"), {"memory_type": "semantic"}, "local"),
        (Identity(actor_id="scout"), {"namespace": "x"}, "x"),
        (Identity(actor_id="scout"), {"namespace": "x", "memory_type": "semantic"}, "x"),
    ],
)
def test_where_a_memory_is_kept(mind, identity, params, namespace):
    assert mind.get(id=mind.remember("Tides", by=identity, **params))["namespace"] == namespace


def test_an_agent_recalls_its_own_events_and_everyones_facts(mind, scout):
    event, fact = mind.remember("tides rose", by=scout), mind.remember("tides exist", by=scout, memory_type="semantic")
    assert set(mind.recalled("tides", by=scout)) == {event, fact}
    assert mind.recalled("tides", by=Identity(actor_id="scribe")) == [fact]
    assert mind.recalled("tides", namespace="scout") == [event]
    assert set(mind.recalled("tides", by=Identity(visible_namespaces=("scout",)))) == {event, fact}
    assert mind.get(id=fact)["properties"]["remembered_by"] == "scout"


@pytest.mark.parametrize(
    ("params", "code"),
    [
        ({"content": " \n"}, "invalid_input"),
        ({"salience": 1.01}, "invalid_input"),
        ({"salience": -0.1}, "invalid_input"),
        ({"decay_factor": -0.01}, "invalid_input"),
        ({"decay_factor": float("inf")}, "invalid_input"),
        ({"memory_type": "procedural"}, "invalid_input"),
        ({"idempotency_key": " "}, "invalid_input"),
        ({"idempotency_key": "khive:stream 1 a"}, "invalid_input"),
        ({"importance": 1}, "invalid_input"),
        ({"by": Identity(actor_id="no namespace")}, "invalid_input"),
        ({"source_id": NO_SUCH_ID}, "not_found"),
        ({"embedding_model": "nonesuch"}, "unknown_model"),
    ],
)
def test_bad_arguments_write_nothing(mind, params, code):
    assert mind.refused("memory.remember", **{"content": "Tides"} | params).code == code


def test_a_source_is_annotated_and_undo_takes_both_back(mind):
    moon = mind.entity("Moon")
    before = mind.contents()
    made = mind("memory.remember", content="It pulls", source_id=moon[:8])
    assert pick(mind.get(id=made["edge_id"]), "source_id", "relation", "target_id") == (made["id"], "annotates", moon)
    mind.undo()
    assert mind.contents() == before


def test_a_key_makes_a_retry_safe(mind, scout):
    params = {"content": "Tides", "idempotency_key": "k", "source_id": mind.entity("Moon")}
    first = mind("memory.remember", **params)
    assert mind("memory.remember", **params, salience=0.9) == first | {"replayed": True}
    error = mind.refused("memory.remember", content="Other", idempotency_key="k")
    assert (error.code, error.details["reason"]) == ("conflict", "idempotency_key_conflict")
    assert mind.remember("Other", idempotency_key="k", by=scout) != first["id"]
    mind.delete(id=first["id"])
    assert "replayed" not in mind("memory.remember", **params)


def test_every_model_embeds_it_unless_one_is_named(compass):
    both, one = compass.remember("polar"), compass.remember("polar too", embedding_model="second")
    assert set(compass.recalled("north", embedding_model="second")) == {both, one}
    assert compass.recalled("north") == compass.recalled("north", embedding_model="first") == [both]


def test_cost_units(compass):
    compass.remember("polar"), compass.remember("polar", embedding_model="first"), compass.recall("north")
    compass("memory.prune")
    audited = [event for event in compass.events("audit") if event["verb"].startswith("memory.")]
    assert [event["payload"]["resource"]["cost_unit"] for event in audited] == [3, 2, 2, 1]


def test_without_a_model_remembering_costs_one(mind):
    mind.remember("Tides")
    assert mind.events("audit", verb="memory.remember")[0]["payload"]["resource"]["cost_unit"] == 1
