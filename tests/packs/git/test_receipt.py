import asyncio

import pytest

from khive_desktop import KhiveError
from khive_desktop.host.agents import AgentGate
from khive_desktop.model.steps import Author
from khive_desktop.packs.desktop.repositories.verbs import HANDLERS
from khive_desktop.packs.git import digest
from khive_desktop.runtime.gate import Allow
from tests.packs.client import AGENT, Client, pick
from tests.repositories import Repository


@pytest.fixture
def source(tmp_path):
    (repo := Repository(tmp_path / "private")).commit("a")
    return repo.path


def audited(kg):
    return kg.items("event", verb="git.digest")


def lost_receipt(kg, source):
    with pytest.raises(KhiveError) as failure:
        kg("git.digest", source=source)
    wire = failure.value.to_wire()
    assert pick(wire, "code", "domain_disposition") == ("internal", "unknown")
    assert wire["message"].startswith("git_digest_receipt_persist_failed:")
    assert "may have committed" in wire["message"]
    assert not any(word in str(wire) for word in ("private", "disk", ".khive"))


def test_the_receipt_is_stored_before_the_reply_and_holds_all_of_it(kg, source, store_path, store_key):
    with Client(store_path, store_key) as other:
        result = kg("git.digest", source=source, include=["commits"])
        (event,) = audited(other)
    assert pick(event, "id", "target_id") == pick(result, "receipt_id", "project_id")
    assert pick(event, "payload_schema_version", "outcome", "kind") == (2, "success", "audit")
    assert (event["payload"]["result"], result["warnings"]) == (result, [])
    assert pick(event["payload"], "decision", "resource") == ("allow", {"work_class": "interactive", "cost_unit": 1})
    assert kg("git.digest", source=source)["receipt_id"] != result["receipt_id"]


def test_a_failed_append_fails_the_call_and_is_not_tried_again(kg, source):
    refuse = "SELECT RAISE(ABORT, 'private disk is full')"
    trigger = f"CREATE TRIGGER full BEFORE INSERT ON events WHEN new.payload_schema_version = 2 BEGIN {refuse}; END"
    asyncio.run(kg.registry.runtime.store.write(Author("test"), lambda tx: tx.db.execute(trigger).fetchall()))
    lost_receipt(kg, source)
    assert (audited(kg), len(kg.items("commit"))) == ([], 1)


@pytest.mark.parametrize("result", [{"project_id": "0123abcd"}, {}, None])
def test_a_malformed_result_leaves_one_error_row(kg, source, monkeypatch, result):
    monkeypatch.setattr(digest._Digest, "run", lambda self: result)
    lost_receipt(kg, source)
    assert [pick(event, "outcome", "payload_schema_version") for event in audited(kg)] == [("error", 1)]


def test_a_handlers_error_is_audited_as_any_other(kg):
    kg.refused("git.digest", source="nowhere")
    assert [pick(event, "outcome", "payload_schema_version") for event in audited(kg)] == [("error", 1)]


def test_a_gate_that_fails_comes_first(source):
    class Broken:
        def check(self, request):
            if request.verb == "git.digest":
                raise OSError
            return Allow()

    with Client(gate=Broken()) as kg:
        assert kg.refused("git.digest", source=source).code == "gate_unavailable"
        assert [(event["payload"]["decision"], "result" in event["payload"]) for event in audited(kg)] == [
            ("gate_unavailable", False)
        ]


@pytest.mark.parametrize("verb", ["git.digest", *(handler.name for handler in HANDLERS)])
def test_repositories_are_for_the_owner_only(verb):
    with Client(gate=AgentGate()) as kg:
        kg.registry.gate.trusted.add(AGENT.actor_id)
        assert kg.refused(verb, by=AGENT).code == "permission_denied"
