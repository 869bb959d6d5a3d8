import asyncio
import logging
import re
from dataclasses import FrozenInstanceError, replace

import pytest

from khive_desktop import (
    Allow,
    Call,
    Deny,
    GateUnavailable,
    Identity,
    InvalidInput,
    Pack,
    Params,
    PermissionDenied,
    UnknownVerb,
    VerifiedActor,
    open_store,
    verb,
)
from khive_desktop.runtime.identity import NamespaceToken
from tests.packs.client import AGENT, NO_SUCH_ID, Client, pick


class ProbeParams(Params):
    actor: str | None = None


@verb("probe.token", "Assertive")
async def token(call: Call, params: ProbeParams):
    return call.token


class Probe(Pack):
    name = "probe"
    handlers = (token, replace(token, name="probe.inner", public=False))


class ScriptedGate:
    """Gives `answer` to `create`, and allows the rest."""

    def __init__(self):
        self.answer, self.asked = Allow, []

    def check(self, request):
        self.asked.append(request)
        return self.answer() if request.verb == "create" else Allow()


@pytest.fixture
def gate():
    return ScriptedGate()


@pytest.fixture
def kg(store_path, store_key, gate):
    with Client(store_path, store_key, packs=["kg", "desktop", Probe], gate=gate) as client:
        yield client


def audit_of(kg, verb):
    (event,) = kg.events("audit", verb=verb)
    return event


def test_help_asks_no_gate_runs_nothing_and_leaves_no_audit(kg, gate):
    described = kg.link(help=True, namespace=7)
    assert pick(described, "verb", "pack", "category") == ("link", "kg", "Commissive")
    weight = {"name": "weight", "type": "number", "required": False, "description": "Confidence, from 0 to 1."}
    assert weight in described["params"]
    assert gate.asked == []
    assert kg.events("audit") == []


def test_every_verb_describes_itself_and_refuses_unknown_arguments(kg):
    for name in (row["verb"] for row in kg.verbs()["verbs"] if row["pack"] != "probe"):
        described = kg(name, help=True)
        assert described["description"]
        assert all(param["description"] for param in described["params"]), name
        assert re.fullmatch(r"(stream\.)?\w+" if described["pack"] == "kg" else r"desktop\.\w+", name)
        extra = {"kind": "concept", "name": "A"} if name == "create" else {}
        assert kg.refused(name, flavour="red", **extra).details["field"] == "flavour", name


@pytest.mark.parametrize("namespace", [None, 1, "", "a b", "a/b", "é", "a::b", ":a", "a\n", "a" * 257])
def test_a_bad_namespace_is_refused_before_the_gate(kg, gate, namespace):
    with pytest.raises(InvalidInput, match="namespace"):
        kg.stats(namespace=namespace)
    assert gate.asked == []


def test_the_gate_is_asked_once_and_that_is_logged_without_the_arguments(kg, gate, caplog):
    with caplog.at_level(logging.INFO):
        kg.entity("Secret", namespace="lab:a", by=replace(AGENT, session_id=NO_SUCH_ID))
    (asked,) = gate.asked
    assert (str(asked.actor), asked.namespace, asked.verb) == ("actor:scout", "lab:a", "create")
    assert asked.args["name"] == "Secret"
    assert pick(asked.context, "source", "session_id") == ("agent", NO_SUCH_ID)
    assert caplog.messages == ["gate.check verb=create actor=actor:scout decision=allow"]


def test_a_denial_runs_nothing_and_names_its_audit_event(kg, gate):
    gate.answer = lambda: Deny("not today")
    with pytest.raises(PermissionDenied, match=r"^permission denied for verb create") as denied:
        kg.entity("A")
    wire = denied.value.to_wire()
    assert pick(wire, "code", "verb", "reason") == ("permission_denied", "create", "not today")
    event = kg.get(id=wire["audit_event_id"])
    assert event["outcome"] == "denied"
    assert pick(event["payload"], "decision", "deny_reason") == ("deny", "not today")
    assert (event["payload"]["resource"], kg.names()) == ({"work_class": "interactive"}, [])


@pytest.mark.parametrize("answer", [lambda: 1 / 0, lambda: None, lambda: True, lambda: Allow, lambda: Allow((print,))])
def test_a_broken_gate_fails_closed(kg, gate, answer):
    gate.answer = answer
    assert isinstance(kg.refused("create", kind="concept", name="A"), GateUnavailable)
    event = audit_of(kg, "create")
    assert (event["outcome"], event["payload"]["decision"]) == ("error", "gate_unavailable")


def test_the_audit_event_of_a_success(kg, gate):
    gate.answer = lambda: Allow(({"kind": "audit", "tag": "pii"},))
    kg.entity("A", by=Identity(actor_id="ada", request_id="r1"))
    kg.restart()
    event = audit_of(kg, "create")
    fields = pick(event, "substrate", "actor", "outcome", "payload_schema_version", "target_id")
    assert fields == ("event", "actor:ada", "success", 1, None)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", event["payload"].pop("timestamp"))
    assert event["payload"] == {
        "actor": {"kind": "actor", "id": "ada"},
        "namespace": "local",
        "verb": "create",
        "decision": "allow",
        "obligations": [{"kind": "audit", "tag": "pii"}],
        "gate_impl": "ScriptedGate",
        "resource": {"work_class": "interactive", "cost_unit": 1, "request_id": "r1"},
    }


@pytest.mark.parametrize(("name", "code"), [("get", "not_found"), ("nope", "unknown_verb")])
def test_the_audit_event_of_a_failure_has_no_cost(kg, name, code):
    assert kg.refused(name, id=NO_SUCH_ID).code == code
    event = audit_of(kg, name)
    assert event["outcome"] == "error"
    assert pick(event["payload"], "decision", "obligations", "resource") == ("allow", [], {"work_class": "interactive"})


def test_the_cost_counts_the_embedding_models_set_to_work(kg):
    kg.registry.runtime.embedders |= {"one": object(), "two": object()}
    kg.update(id=kg.entity("A"), name="B")
    kg.create(items=[])
    assert [event["payload"]["resource"]["cost_unit"] for event in kg.events("audit")] == [3, 2, 1]


def test_only_a_single_successful_link_is_audited_in_envelope_v2(kg):
    a, b = kg.entities("A", "B")
    link = {"source_id": a, "target_id": b, "relation": "extends", "weight": 0.5}
    edge = kg.link(**link)["id"]
    kg.link(links=[link])
    kg.refused("link", **link | {"relation": "owns"})
    single, *others = kg.events("audit", verb="link")
    assert pick(single, "payload_schema_version", "target_id") == (2, edge)
    assert single["payload"].items() >= (link | {"edge_id": edge, "decision": "allow", "obligations": []}).items()
    assert [(each["payload_schema_version"], "edge_id" in each["payload"]) for each in others] == [(1, False)] * 2


@pytest.mark.parametrize("wrong", [{"id": "0123abcd"}, {"target_id": None}, {"relation": 7}, {"weight": "1"}])
async def test_a_link_whose_result_is_malformed_succeeds_and_is_audited_in_envelope_v1(kg, monkeypatch, wrong):
    async def answer(*call):
        return dict.fromkeys(("id", "source_id", "target_id"), NO_SUCH_ID) | {"relation": "owns", "weight": 1} | wrong

    with monkeypatch.context() as patched:
        patched.setattr(kg.registry.packs[0], "dispatch", answer)
        assert await kg.registry.dispatch("link") == await answer()
    (event,) = (await kg.registry.dispatch("list", {"kind": "event"}))["items"]
    assert pick(event, "outcome", "payload_schema_version", "target_id") == ("success", 1, None)


def test_an_audit_event_that_cannot_be_written_is_logged_and_the_call_stands(kg, caplog):
    refusing = "WHEN new.kind = 'audit' BEGIN SELECT raise(ABORT, 'full'); END"
    kg.write_unchecked(lambda tx: tx.db.execute(f"CREATE TEMP TRIGGER refusing BEFORE INSERT ON events {refusing}"))
    kg.entity("A")
    assert [event["kind"] for event in kg.items("event")] == ["entity_created"]
    kg.restart()
    assert (kg.events("audit"), kg.names()) == ([], ["A"])
    assert {record.levelname for record in caplog.records} == {"WARNING"}


def test_a_verb_that_is_not_text_costs_no_other_call_its_audit(kg):
    kg.stats()
    assert isinstance(kg.refused("\ud800"), InvalidInput)
    assert audit_of(kg, "stats")["outcome"] == "success"


def test_an_internal_handler_has_no_help_and_is_closed_to_agents(kg):
    assert isinstance(kg.refused("probe.inner", help=True), UnknownVerb)
    error = kg.refused("probe.inner", by=AGENT)
    assert "unknown verb" in str(error)
    assert "probe.token" in str(error)


def test_a_token_cannot_be_made_or_changed(kg):
    given = kg("probe.token")
    with pytest.raises(FrozenInstanceError):
        given.namespace = "other"
    with pytest.raises(TypeError, match="only from the gate"):
        NamespaceToken(object(), **vars(given))
    with pytest.raises(ValueError, match="seal"):
        replace(given, namespace="other")


async def test_the_three_entry_points_and_whose_identity_they_use(monkeypatch):
    default = Identity(namespace="home", actor_id="ada", visible_namespaces=("shared",))
    with open_store(packs=[Probe], identity=default) as registry:
        monkeypatch.setenv("KHIVE_PROCESS_REF", "p1")
        tokens = await asyncio.gather(
            registry.dispatch("probe.token", {"actor": "mallory"}),
            registry.dispatch_with_identity("probe.token", {}, Identity(namespace="away")),
            registry.dispatch_with_identity("probe.token", {"namespace": "x"}, None),
            registry.dispatch_as("probe.token", {}, VerifiedActor("bob")),
        )
    assert [(str(t.actor), t.namespace, set(t.visible_namespaces), t.process_ref) for t in tokens] == [
        ("actor:ada", "home", {"local", "home", "shared", "ada"}, "p1"),
        ("anonymous:local", "away", {"local", "away"}, None),
        ("actor:ada", "x", {"x"}, "p1"),
        ("actor:bob", "home", {"local", "home", "shared", "bob"}, "p1"),
    ]
    assert [each.explicit_namespace for each in tokens] == [False, False, True, False]


def test_a_blank_login_does_not_become_the_anonymous_caller():
    with pytest.raises(InvalidInput, match="blank"):
        VerifiedActor(" ")


@pytest.mark.parametrize("value", [float("nan"), 2**63, "\ud800", b"x", {1: 2}])
def test_what_would_not_come_back_from_the_store_is_refused(kg, value):
    assert kg.refused("create", kind="concept", name="A", properties={"k": value}).details["field"] == "properties"


def test_null_stands_for_an_optional_argument_left_out(kg):
    a, b = kg.entities("A", "B")
    assert kg.link(source_id=a, target_id=b, relation="extends", weight=None, resurrect=None)["weight"] == 1.0
    assert len(kg.neighbors(id=a, direction=None, limit=None)) == 1
    assert kg.create(kind="concept", name="C", items=None)["name"] == "C"
    assert kg.create(items=[], name=None)["attempted"] == kg.link(links=[], source_id=None)["attempted"] == 0
    assert kg.refused("get", id=None).details["field"] == "id"


def test_errors_on_the_wire(kg):
    twins = kg.entities("Twin", "twin")
    errors = [
        kg.refused("get"),
        kg.refused("get", id="nobody"),
        kg.refused("get", id="Twin"),
        kg.refused("desktop.redo"),
        kg.refused("review", id=kg.proposal({"kind": "compound", "steps": []}, by=AGENT), decision="approve", by=AGENT),
        kg.refused("merge", into_id=twins[0], from_id=twins[1], namespace="other"),
    ]
    wires = [error.to_wire() for error in errors]
    assert [(wire["kind"], wire["code"], wire["message"].split(":")[0]) for wire in wires] == [
        ("runtime_error", "invalid_input", "invalid input"),
        ("not_found", "not_found", "not found"),
        ("runtime_error", "ambiguous", "ambiguous"),
        ("conflict", "conflict", "there is nothing to redo"),
        ("invalid_input", "invalid_input", "invalid input"),
        ("not_found", "namespace_mismatch", "not found in this namespace"),
    ]
    assert {wire["domain_disposition"] for wire in wires} == {"not_committed"}
