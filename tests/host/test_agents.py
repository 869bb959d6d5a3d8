import asyncio
import re

import pytest

from khive_desktop import Call, Identity, InvalidInput, Pack, Params, PermissionDenied, verb
from khive_desktop.host.agents import AgentGate, access_to
from khive_desktop.host.boot import boot
from khive_desktop.host.config import GateTable
from khive_desktop.host.programs import boot_for_window
from khive_desktop.model.steps import Origin
from tests.host.files import beside


def is_allowed(registry, verb, name="scout", origin=Origin.AGENT):
    """An argument that no verb takes stops the call just after the gate."""
    with pytest.raises((PermissionDenied, InvalidInput)) as refusal:
        asyncio.run(registry.dispatch_with_identity(verb, {"no_such": 1}, Identity(origin=origin, actor_id=name)))
    assert refusal.type is InvalidInput or "propose" in str(refusal.value) or "[gate]" in str(refusal.value)
    return refusal.type is InvalidInput


def allowed(registry, *caller):
    return {handler.name for handler in registry.all_verbs() if is_allowed(registry, handler.name, *caller)}


@pytest.fixture
def gated(store_path, store_key):
    with boot_for_window(store_path, store_key) as registry:
        yield registry


@pytest.mark.parametrize("name", ["scout", None, "local", "owner", "system:propose-apply"])
def test_under_any_name_an_agent_only_reads_proposes_and_withdraws(gated, name):
    verbs, reads = allowed(gated, name), {h.name for h in gated.all_verbs() if h.category == "Assertive"}
    assert verbs - reads == {"propose", "withdraw", "memory.remember", "memory.feedback"}
    assert verbs >= {"get", "list", "search", "neighbors", "traverse", "context", "resolve", "stats", "verbs"}


@pytest.mark.parametrize("origin", [Origin.OWNER, Origin.FOLDER])
def test_the_owner_and_a_folder_may_do_everything_under_an_agents_name(gated, origin):
    assert allowed(gated, "scout", origin) == {handler.name for handler in gated.all_verbs()}


def test_trust_adds_edits_but_no_approval_no_undo_and_no_file(gated):
    gated.gate.trusted |= {"scout", "local"}
    verbs = allowed(gated, "scout")
    assert verbs >= {"create", "update", "delete", "link", "merge", "desktop.save_page"}
    owners = ("undo", "redo", "erase", "trust_agent", "import", "export", "validate_files", "folders", "set_rules")
    assert verbs.isdisjoint(["review", *(f"desktop.{name}" for name in owners)])
    parameters = {name for h in gated.all_verbs() if h.name in verbs for name in h.params.model_fields}
    assert [name for name in parameters if re.search("path|(?<!pro)file|folder", name)] == []
    assert not any(is_allowed(gated, "create", name) for name in ("Scout", "scout2", "local", None))


@verb("novel.peek", "Assertive")
async def peek(call: Call, params: Params):
    """Claims only to read."""


class Novel(Pack):
    name = "novel"
    handlers = (peek,)


def test_a_verb_that_the_gate_does_not_know_is_denied_even_with_trust():
    with boot(None, None, packs=["kg", Novel], gate=AgentGate()) as registry:
        registry.gate.trusted.add("scout")
        assert not is_allowed(registry, "novel.peek")
        assert is_allowed(registry, "novel.peek", origin=Origin.OWNER)


def test_agents_keep_their_own_memories():
    assert {access_to(f"memory.{name}") for name in ("remember", "recall", "feedback")} == {"any agent"}
    assert access_to("memory.prune") == "owner only"


@pytest.mark.parametrize(
    ("table", "admitted"),
    [
        (GateTable(), []),
        (GateTable(granted_actors=["scout", "local"]), ["scout"]),
        (GateTable(grant_unattributed=True), [None, "local"]),
    ],
)
def test_a_gate_table_applies_to_agents_on_top(table, admitted):
    with boot(None, None, gate=AgentGate(table)) as registry:
        assert [name for name in ("scout", "Scout", None, "local") if is_allowed(registry, "stats", name)] == admitted
        assert not is_allowed(registry, "create")
        assert is_allowed(registry, "create", origin=Origin.OWNER)


def test_the_window_obeys_the_gate_table(store_path, store_key):
    beside(store_path, '[gate]\ngranted_actors = ["scout"]')
    with boot_for_window(store_path, store_key) as registry:
        assert [is_allowed(registry, "stats", name) for name in ("scout", "other")] == [True, False]
