import asyncio

import pytest

from khive_desktop import Call, Identity, Pack, Params, ParseError, open_store, request, verb


@pytest.fixture
def run(kg):
    return lambda ops, identity=None: asyncio.run(request(kg.registry, ops, identity))


def outcomes(envelope):
    return [entry["ok"] or entry["error"]["code"] for entry in envelope["results"]]


def test_a_failure_in_a_batch_affects_no_sibling(run):
    envelope = run('[nope(), create(kind="concept", name="A"), get(id="B")]')
    assert outcomes(envelope) == ["unknown_verb", True, "not_found"]
    assert [entry["tool"] for entry in envelope["results"]] == ["nope", "create", "get"]
    assert envelope["summary"] == {"total": 3, "succeeded": 1, "failed": 2, "aborted": 0}


def test_a_chain_passes_results_on_and_a_failure_aborts_the_rest_without_rolling_back(kg, run):
    envelope = run('create(kind="concept", name="A") | update(id=$prev.id, name="B") | get(id=$prev.x) | stats()')
    assert "Available top-level fields" in envelope["results"][2]["error"]["message"]
    assert envelope["results"][3] == {"ok": False, "tool": "stats", "aborted": True}
    assert envelope["summary"] == {"total": 4, "succeeded": 2, "failed": 1, "aborted": 1}
    assert kg.names() == ["B"]


def test_nothing_runs_after_a_parse_error(kg, run):
    with pytest.raises(ParseError):
        run('[create(kind="concept", name="A"), stats(]')
    assert kg.names() == []


def test_two_writes_to_one_target_both_fail_and_the_others_run(kg, run):
    a, b, c, d = kg.entities("A", "B", "C", "D")
    operations = [
        f'update(id="{a}", name="x")',
        f'merge(winner_id="{b}", loser_id="{a[:8]}", force=true)',
        f'link(source_id="{c}", target_id="{d}", relation="competes_with")',
        f'link(links=[{{"source_id": "{d}", "target_id": "{c}", "relation": "CompetesWith"}}])',
        f'link(source_id="{c}", target_id="{d}", relation="extends")',
        f'link(source_id="{d}", target_id="{c}", relation="extends")',
        f'get(id="{a}")',
    ]
    assert outcomes(run(f"[{', '.join(operations)}]")) == ["conflict"] * 4 + [True] * 3


def test_an_edge_is_the_same_target_whether_or_not_its_namespace_is_named(kg, run):
    ends = 'source_id="{}", target_id="{}", relation="extends"'.format(*kg.entities("A", "B"))
    batch = f'[link({ends}), link({ends}, namespace="home"), link({ends}, namespace="local")]'
    assert outcomes(run(batch, Identity(namespace="home"))) == ["conflict", "conflict", True]


def test_the_operations_of_a_request_share_its_identity(kg, run):
    run('[{"tool": "stats", "args": {}}, {"tool": "whoami", "args": {}}]', Identity(actor_id="ada", request_id="r"))
    audited = [(event["actor"], event["payload"]["resource"]["request_id"]) for event in kg.events("audit")]
    assert audited == [("actor:ada", "r")] * 2


def test_a_search_says_which_arms_ran(kg, run):
    kg.entity("Tide")
    found, chained = run('search(kind="entity", query="tide") | get(id=$prev[0].id)')["results"]
    assert found["arm_participation"]["text"] == {"status": "ran", "candidate_count": 1}
    assert chained["result"]["name"] == "Tide"


async def test_a_crash_fails_its_own_entry_and_discloses_nothing():
    @verb("buggy.go", "Directive")
    async def go(call: Call, params: Params):
        raise KeyError("private")

    with open_store(packs=["kg", type("Buggy", (Pack,), {"name": "buggy", "handlers": (go,)})]) as registry:
        envelope = await request(registry, "[buggy.go(), stats()]")
    assert outcomes(envelope) == ["internal", True]
    assert envelope["results"][0]["error"]["domain_disposition"] == "unknown"
    assert "private" not in str(envelope)
