import asyncio
import json
import re
import subprocess

import pytest
from mcp import MCPError

from khive_desktop.serve import channel
from tests.serve.agent import PROGRAM, call, launched_by, lock_of, outcomes, over_mcp, proposal_of, served, writer_held
from tests.waiting import until

CREATE = call("create", kind="concept", name="Tides")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_there_is_one_tool_and_it_leads_to_the_loaded_verbs(mode):
    async with launched_by([*PROGRAM, "mcp", "--db", ":memory:", "--pack", "kg", "--no-embed"], mode) as agent:
        (tool,) = (await agent.client.list_tools()).tools
        assert (agent.client.server_info.name, tool.name) == ("khive-mcp", "request")
        schema = tool.input_schema
        assert list(schema["properties"]) == ["ops", "presentation", "presentation_per_op"]
        assert (schema["required"], schema["additionalProperties"]) == (["ops"], False)
        verbs = [row["verb"] for row in (await agent.result("verbs()"))["verbs"]]
        assert set(re.findall(r"(\w{3,})\(", tool.description)) - {"verb"} <= set(verbs)
        assert not any(verb.startswith("desktop.") for verb in verbs)
        assert (await agent.result("whoami()"))["unattributed"]


async def test_batches_chains_and_the_three_presentations():
    async with over_mcp(":memory:") as agent:
        chain = await agent.ask(f"{CREATE} | get(id=$prev.id, include_deleted=true) | get(id=$prev.nope) | stats()")
        created, fetched, failed, _ = chain["results"]
        assert outcomes(chain) == [True, True, "invalid_input", "aborted"]
        assert created["result"]["id"] == fetched["result"]["id"][:8] != fetched["result"]["id"]
        assert "Available top-level fields" in failed["error"]["message"]
        listing = 'list(kind="entity")'
        modes = {"presentation": "human", "presentation_per_op": ["agent", None, "verbose"]}
        batch = await agent.ask(f"[{listing}, {listing}, {listing}, {listing}]", **modes)
        short, *whole = (entry["result"]["items"][0] for entry in batch["results"])
        assert whole == [fetched["result"]] * 3
        assert "namespace" not in short
        assert short["created_at_relative"].endswith(" ago")
        operations = [{"tool": "nope", "args": {}}, {"tool": "get", "args": {"help": True}}]
        operations += [{"tool": "delete", "args": {"id": short["id"]}}] * 2
        assert outcomes(await agent.ask(json.dumps(operations))) == ["unknown_verb", True, "conflict", "conflict"]


async def test_what_cannot_be_parsed_or_is_over_a_limit_is_invalid_params_and_nothing_runs():
    async def refusal(arguments, tool="request"):
        with pytest.raises(MCPError) as raised:
            await agent.client.call_tool(tool, arguments)
        assert raised.value.code == -32602
        return (raised.value.data or {}).get("reason")

    async with over_mcp(":memory:") as agent:
        for ops in (
            "",
            f"[{CREATE}, stats(]",
            f"[{CREATE}, stats() | stats()]",
            f"[{CREATE}, get(id=$prev.id)]",
            f"[{CREATE}, a.b.c()]",
            f'[{CREATE}, stats(presentation="verbose")]',
            f"[{', '.join([CREATE] * 101)}]",
            call("create", kind="note", content="x" * 2**20),
            f"[{CREATE}, get(id={'[' * 65}{']' * 65})]",
        ):
            assert await refusal({"ops": ops}) == "parse-error"
        for extra in ({"actor_id": "x"}, {"presentation": "terse"}, {"presentation_per_op": "agent"}, {"ops": 3}):
            assert await refusal({"ops": CREATE} | extra) == "invalid-arguments"
        assert await refusal(None) == "invalid-arguments"
        await refusal({"ops": CREATE}, "create")
        envelope = await agent.ask(f"[{', '.join(['stats()'] * 100)}]", presentation=None)
        assert [entry["result"]["entities"] for entry in envelope["results"]] == [0] * 100


async def test_every_example_in_the_description_works_for_an_untrusted_agent(store_path, store_key):
    async with served(store_path, store_key) as (owner, _), over_mcp(store_path, "--actor", "scout") as agent:
        for name in ("Tides", "Moon"):
            await owner.dispatch("create", {"kind": "concept", "name": name})
        (tool,) = (await agent.client.list_tools()).tools
        search, read, propose, follow = re.findall(r"^  (\S.*)$", tool.description, re.MULTILINE)
        assert len(tool.description.encode()) < 2000
        assert outcomes(await agent.ask(search)) == [True, True]
        found = (await agent.ask(read))["results"]
        assert found[2]["result"] == []
        proposal = await agent.result(propose.replace("<full UUID>", found[1]["result"]["id"]))
        await owner.dispatch("review", {"id": proposal["id"], "decision": "request_changes", "comment": "Which page?"})
        comments = re.search(r'list\(kind="event".*?\)', tool.description)[0].replace("<full_id>", proposal["full_id"])
        assert [event["payload"]["comment"] for event in (await agent.result(comments))["items"]] == ["Which page?"]
        await owner.dispatch("review", {"id": proposal["id"], "decision": "approve"})
        assert [row["status"] for row in (await agent.result(follow))["items"]] == ["applied"]
        assert len(await agent.result('get(id="Spring tide") | neighbors(id=$prev.id)')) == 2


async def test_it_opens_the_store_itself_behind_the_same_gate_until_someone_serves_it(store_path, store_key):
    marker = "zyxqwvut"
    options = ("--actor", "scout", "--log", "debug")
    async with over_mcp(store_path, *options, KHIVE_PASSPHRASE=store_key.recovery_key) as agent:
        await agent.result(proposal_of(marker))
        alone = await agent.ask(f'[stats(), get(id="{marker}"), nope()]')
        assert "call propose" in (await agent.error(CREATE))["message"]
        assert store_path.with_name("graph.khive-wal").exists()
        async with served(store_path, store_key):
            assert await agent.ask(f'[stats(), get(id="{marker}"), nope()]') == alone
        # The last to close a store removes its log.
        assert not store_path.with_name("graph.khive-wal").exists()
        assert len((await agent.result('list(kind="proposal")'))["items"]) == 1
        assert agent.stderr().count("gate.check verb=stats") == 1
        assert marker not in agent.stderr()


async def test_it_can_be_told_not_to_forward_and_a_wrong_passphrase_is_locked(store_path, store_key):
    async with served(store_path, store_key), over_mcp(store_path, KHIVE_NO_DAEMON="1", KHIVE_PASSPHRASE="no") as agent:
        error = await agent.error("stats()")
        assert (error["code"], error["domain_disposition"]) == ("locked", "not_committed")
        assert "KHIVE_PASSPHRASE does not open it" in error["message"]


async def test_other_settings_than_the_servers_are_refused_with_the_cure(store_path, store_key):
    async with served(store_path, store_key), over_mcp(store_path, "--pack", "kg") as agent:
        error = await agent.error("stats()")
        assert error["code"] == "mismatch"
        assert "same settings" in error["message"]


async def test_a_request_that_may_have_run_is_not_repeated_and_a_read_does_not_wait_for_it(
    store_path, store_key, caplog
):
    caplog.set_level("INFO", "khive_desktop")
    async with (
        served(store_path, store_key) as (owner, server),
        over_mcp(store_path, KHIVE_PASSPHRASE=store_key.recovery_key) as agent,
    ):
        async with writer_held(owner):
            proposing = asyncio.ensure_future(agent.error(proposal_of("Tides")))
            await until(lambda: "verb=propose" in caplog.text)
            assert (await agent.result("stats()"))["entities"] == 0
            await server.close(0)
            error = await proposing
        assert (error["code"], error["domain_disposition"]) == ("connection_lost", "unknown")
        assert (await agent.result('list(kind="proposal")'))["items"] == []


async def test_the_config_names_the_agent_unless_an_option_does(tmp_path):
    text = '[actor]\nid = "filed"\nvisible_namespaces = ["shared"]\n[gate]\ngranted_actors = ["filed", "strong"]\n'
    (config := tmp_path / "khive.toml").write_text(text + '[runtime]\npacks = ["kg"]')

    async def who(*options, **variables):
        async with over_mcp(":memory:", "--config", config, *options, **variables) as agent:
            return [
                entry.get("result") or entry["error"] for entry in (await agent.ask("[whoami(), verbs()]"))["results"]
            ]

    filed, weak, strong = await asyncio.gather(
        who(), who("--namespace", "weak"), who("--namespace", "weak", KHIVE_ACTOR="strong", KHIVE_PACKS="kg,desktop")
    )
    assert (filed[0]["actor_id"], list(filed[1]["pack_counts"])) == ("filed", ["kg"])
    assert "shared" in filed[0]["visible_namespaces"]
    assert "does not admit actor:weak" in weak[0]["message"]
    assert (strong[0]["actor_id"], list(strong[1]["pack_counts"])) == ("strong", ["kg", "desktop"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--db", "absent.khive"], "no store"), (["--pack", "nope"], "nope"), (["--actor", "two words"], "agent's name")],
)
def test_bad_settings_stop_it_before_anything_is_served(options, cause, tmp_path):
    command = [*PROGRAM, "mcp", "--db", ":memory:", *options]
    done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.unix
def test_sigterm_keeps_the_audit_of_its_last_request(store_path, store_key, kg, monkeypatch):
    monkeypatch.setenv("KHIVE_PASSPHRASE", store_key.recovery_key)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with subprocess.Popen([*PROGRAM, "mcp", "--db", store_path], stdin=-1, stdout=-1, text=True) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": "request", "arguments": {"ops": CREATE}}},
        ):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            if "id" in message:
                assert json.loads(server.stdout.readline())["id"] == message["id"]
        server.terminate()
        assert server.wait() == 0
    assert [event["outcome"] for event in kg.events("audit") if event["verb"] == "create"] == ["denied"]
    assert (channel.find(store_path), lock_of(store_path).exists()) == (None, False)


def test_it_also_reads_a_file_and_answers_a_broken_line(tmp_path):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).encode()
    (tmp_path / "in").write_bytes(b"\xff{\n" + line + b"\n")
    with (tmp_path / "in").open() as file:
        for source in ({"stdin": file}, {"input": (tmp_path / "in").read_bytes()}):
            done = subprocess.run([*PROGRAM, "mcp", "--db", ":memory:"], capture_output=True, check=True, **source)
            assert json.loads(done.stdout.splitlines()[-1])["result"]["serverInfo"]["name"] == "khive-mcp"


@pytest.mark.unix
async def test_it_takes_the_key_from_the_keyring(store_path, store_key, tmp_path):
    (tmp_path / "held.py").write_text(
        "from keyring.backend import KeyringBackend\n"
        "class Held(KeyringBackend):\n"
        "    priority, set_password = 5, None\n"
        f"    get_password = lambda self, service, username: {store_key.recovery_key!r}\n"
    )
    async with over_mcp(store_path, PYTHONPATH=str(tmp_path), PYTHON_KEYRING_BACKEND="held.Held") as agent:
        assert outcomes(await agent.ask(f"[stats(), {CREATE}]")) == [True, "permission_denied"]


async def test_the_help_of_propose_has_the_shape_of_each_changeset_and_errors_name_its_keys():
    async def refusal(**changeset):
        return (await agent.error(call("propose", title="T", description="D", changeset=changeset)))["message"]

    async with over_mcp(":memory:") as agent:
        told = await agent.result("propose(help=true)")
        assert told["changesets"]["merge_entities"] == "{kind, into, from}"
        assert told["changesets"]["update_entity"] == "{kind, id, patch: {name?, description?, properties?, tags?}}"
        assert "edges?: [{ref?, source, target, relation, weight?, labels?}]" in told["changesets"]["add_subgraph"]
        assert len(told["changesets"]) == 11
        assert "person" in told["entity_kinds"]
        assert "concept>concept" in told["relations"]["extends"]

        one = (await agent.result(f"{CREATE} | get(id=$prev.id)"))["id"]
        assert (await refusal(kind="merge_entities", into=one, duplicate=one)).endswith("valid: kind, into, from")
        assert (await refusal(kind="merge_entities", into=one)).endswith("from is required")
        assert "from: 'x' is not a full UUID" in await refusal(kind="merge_entities", into=one, **{"from": "x"})
        edges = [{"source": one, "to": one, "relation": "extends"}]
        assert "'edges.0.to'; valid: ref, source, target," in await refusal(kind="add_subgraph", edges=edges)
