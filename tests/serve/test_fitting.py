"""In `agent` mode a reply fits a client's cap, and following what it says loses nothing."""

import base64
import json
import random

import orjson
import pytest

from khive_desktop.serve.cutting import cut_down, size_of, tail, value_at
from tests.serve.agent import call, outcomes, over_mcp, over_socket, served

MOST_BYTES = 32_000


async def asked(agent, ops):
    envelope = await agent.ask(ops)
    assert len(orjson.dumps(envelope)) <= MOST_BYTES
    return envelope["results"]


async def following(agent, verb, **args):
    """The result of each call, for as long as a reply names a next one."""
    results = []
    while True:
        (entry,) = await asked(agent, call(verb, **args))
        results.append(entry["result"])
        if "more" not in entry:
            return results
        (cut,) = entry["more"]["cuts"]
        name, _, value = cut["next"].partition("=")
        args[name] = json.loads(value)


async def add_papers(owner, count):
    items = [{"kind": "document", "name": f"Paper {n}", "description": "An abstract. " * 80} for n in range(count)]
    await owner.dispatch("create", {"items": items})
    return [item["name"] for item in items]


async def test_every_row_of_a_long_list_is_reached_however_it_is_paged(store_path, store_key):
    async with served(store_path, store_key) as (owner, _), over_mcp(store_path) as agent:
        names = await add_papers(owner, 232)
        pages = await following(agent, "list", kind="entity", limit=500)
        assert sorted(row["name"] for page in pages for row in page["items"]) == sorted(names)
        assert (pages[0]["effective_limit"], pages[0]["limit_clamped"]) == (len(pages[0]["items"]), True)

        walked, after = [], ""
        while after is not None:
            page = await agent.result(call("list", kind="entity", limit=500, after=after))
            walked += [row["name"] for row in page["entities"]]
            after = page["next_after"]
        assert walked == names

        query = "MATCH (n:document) RETURN n.name, n.description"
        pages = await following(agent, "query", query=query, page_size=500)
        rows = [row for page in pages for row in (page["rows"] if isinstance(page, dict) else page)]
        assert sorted(row["n_name"] for row in rows) == sorted(names)
        assert pages[0]["next_offset"] == len(pages[0]["rows"])

        whole = await agent.result(call("list", kind="entity", limit=500), presentation="verbose")
        assert len(whole["items"]) == 232


async def test_a_stream_is_followed_by_its_own_cursor(store_path, store_key):
    async with served(store_path, store_key) as (owner, _), over_socket(store_path) as agent:
        for n in range(12):
            await owner.dispatch("stream.append", {"stream": "log", "record": {"n": n, "text": "x" * 8000}})
        pages = await following(agent, "stream.read", stream="log")
        assert [entry["record"]["n"] for page in pages for entry in page["entries"]] == list(range(12))


@pytest.mark.parametrize("text", ["Tides “rise”.\n" * 9000, "潮汐🌊" * 20_000], ids=["latin", "wide"])
async def test_a_huge_record_comes_in_pieces(store_path, store_key, text):
    async with served(store_path, store_key) as (owner, _), over_socket(store_path) as agent:
        note = await owner.dispatch("create", {"kind": "observation", "content": text, "name": "Long"})
        first, *rest = await following(agent, "get", id=note["id"])
        assert (first["name"], first["content"] + "".join(rest)) == ("Long", text)
        first, *rest = await following(agent, "list", kind="note")
        assert first["items"][0]["content"] + "".join(rest) == text


async def test_each_piece_of_a_blob_can_be_decoded(store_path, store_key):
    content = random.Random(1).randbytes(70_000)
    async with served(store_path, store_key) as (owner, _), over_socket(store_path) as agent:
        blob = await owner.dispatch("blob.put", {"bytes": base64.b64encode(content).decode()})
        first, *rest = await following(agent, "blob.get", content_ref=blob["content_ref"])
        assert b"".join(map(base64.b64decode, [first["bytes"], *rest])) == content


async def test_a_batch_shares_the_room_and_keeps_every_outcome(store_path, store_key):
    async with served(store_path, store_key) as (owner, _), over_socket(store_path) as agent:
        names = await add_papers(owner, 100)
        listing = call("list", kind="entity", limit=100)
        first, stats, second = await asked(agent, f"[{listing}, stats(), {listing}]")
        assert len(first["result"]["items"]) == len(second["result"]["items"]) > 5
        assert (stats["result"]["entities"], "more" in stats) == (100, False)

        entries = await asked(agent, f"[{', '.join(call('get', id=name) for name in names)}]")
        assert all(entry["ok"] for entry in entries)
        assert entries[0]["result"]["name"] == "Paper 0"
        assert "smaller batch" in entries[-1]["more"]["note"]

        entries = await asked(agent, json.dumps([{"tool": "x" * 128, "args": {}}] * 100))
        assert {entry["error"]["code"] for entry in entries} == {"unknown_verb"}


async def test_a_write_keeps_its_id_and_is_never_offered_again(store_path, store_key):
    async with served(store_path, store_key) as (owner, _), over_socket(store_path) as agent:
        await owner.dispatch("desktop.trust_agent", {"name": "scout"})
        creates = [call("create", kind="observation", content=f"{n} " * 2000) for n in range(100)]
        entries = await asked(agent, f"[{', '.join(creates)}]")
        assert len({entry["result"]["id"] for entry in entries}) == 100
        (entry,) = await asked(agent, call("create", kind="observation", content="x " * 50_000))
        assert "Do not repeat" in entry["more"]["note"]
        again = call("create", kind="observation", content="x", reply_from=["content", 0])
        assert outcomes(await agent.ask(again)) == ["invalid_input"]
        assert (await agent.result("stats()"))["notes"] == 101


@pytest.mark.parametrize("reply_from", [3, [], ["nope", 0], [-1], [["a"], 0], ["entities", "x"]])
async def test_a_bad_place_is_refused_by_name(store_path, store_key, reply_from):
    async with served(store_path, store_key), over_socket(store_path) as agent:
        assert "reply_from" in (await agent.error(call("stats", reply_from=reply_from)))["message"]


def any_value(rng, depth):
    size = rng.choice([0, 2, 5, 40] if depth > 1 else [3, 300])
    match rng.choice(["text", "list", "object"] if depth else ["text", "number"]):
        case "list":
            return [any_value(rng, rng.randrange(depth)) for _ in range(size)]
        case "object":
            return {f"key {n}": any_value(rng, rng.randrange(depth)) for n in range(size)}
        case "text":
            return rng.choice('a"é潮\x01') * rng.choice([0, 10, 10, 10, 200, 9000 if depth else 50])
    return rng.random()


def rebuilt(whole, room, place=(), start=0):
    piece, cuts = cut_down(tail(value_at(whole, place), start), room, place, start)
    assert size_of(piece) <= room
    holder = [json.loads(json.dumps(piece))]
    for cut in cuts:
        inner = list(cut.place[len(place) :])
        if inner and isinstance(piece, list):
            inner[0] -= start
        *steps, last = [0, *inner]
        parent, rest = value_at(holder, steps), rebuilt(whole, room, cut.place, cut.end)
        parent[last] = parent[last] | rest if isinstance(rest, dict) else parent[last] + rest
    return holder[0]


@pytest.mark.parametrize("seed", range(30))
def test_the_pieces_of_any_value_fit_and_add_up_to_it(seed):
    rng = random.Random(seed)
    whole = {"a": any_value(rng, 3), "b": any_value(rng, 3), "c": any_value(rng, 2)}
    assert rebuilt(whole, 8000) == whole
