"""Damaged requests, frames, queries, searches, pages and settings give a value or a clear error."""

import asyncio
import json
from pathlib import Path

import pytest

from khive_desktop.formats.git.remote_list import Remote, RemoteList
from khive_desktop.formats.markdown import parse_page
from khive_desktop.formats.markdown_html import Shown, part_of_page, render_page
from khive_desktop.formats.markdown_links import sentence_around
from khive_desktop.host.agents import AgentGate
from khive_desktop.host.boot import open_store
from khive_desktop.model.errors import InvalidInput
from khive_desktop.search.line import Typed
from khive_desktop.search.typed import find_typed
from khive_desktop.serve.protocol import parse_message, reply_frame
from khive_desktop.serve.service import Service
from tests.fuzz import samples
from tests.fuzz.mutation import damaged_file, damaged_text
from tests.packs.client import Client


@pytest.fixture
def kg(tmp_path):
    with Client(no_embed=True, gate=AgentGate(None, allows_every_verb=True)) as client:
        samples.furnish(client, tmp_path)
        yield client


def storable(text):
    """As a text field or a decoded file gives it."""
    return text.replace("\ud800", "\ufffd")


def test_a_damaged_request_or_frame(fuzz, kg):
    def make(rng):
        ops = rng.choice(samples.REQUESTS)
        message = {"protocol_version": 1, "ops": ops, "actor_id": "scout", "namespace": "local", "request_id": "1"}
        message |= {"presentation_per_op": ["verbose", None], "visible_namespaces": ["work"], "process_ref": "p"}
        if rng.random() < 0.4:
            return damaged_file(rng, "frame.json", json.dumps(message).encode())
        return json.dumps(message | {"ops": damaged_text(rng, ops)}).encode()

    def attempt(frame):
        message = parse_message(frame)
        reply = json.loads(reply_frame(message.request_id, runner.run(service.answer(message))))
        errors = [each["error"] for each in reply["envelope"]["results"] if "error" in each]
        assert not [error for error in errors if error["code"] in ("internal", "storage")]

    with asyncio.Runner() as runner:
        service = Service(kg.registry)
        fuzz(400, make, attempt)


def test_a_damaged_query(fuzz, kg):
    fuzz(300, lambda rng: damaged_text(rng, rng.choice(samples.QUERIES)), lambda text: kg.query(query=text))


def test_a_damaged_search(fuzz, kg):
    runtime = kg.registry.runtime
    lines = ['Ada kind:person tag:"maths" love', "tag:maths kind:note", 'C++ "Note G" 漢字 kind:observation tag:']
    lines += ['lovelace 1843 -"note g" author:ada year:>=1800 -kind:person "first name":a links_to:b']

    def attempt(line):
        asyncio.run(find_typed(runtime.search, runtime.ontology, Typed.parse(line), 10, by_meaning=False))

    fuzz(150, lambda rng: storable(damaged_text(rng, rng.choice(lines))), attempt)


def test_a_damaged_page(fuzz):
    def attempt(text):
        marked = parse_page(text).marked
        for link in marked.links[:20]:
            sentence_around(marked, link)
        part_of_page(text, "^top")
        assert "<img" not in render_page(text, lambda link: Shown("page:1"))

    fuzz(300, lambda rng: storable(damaged_text(rng, samples.PAGE)), attempt)


def test_damaged_rules(fuzz, kg):
    fuzz(200, lambda rng: damaged_text(rng, samples.RULES), lambda text: kg("desktop.validate", rules=text))


def test_a_damaged_list_of_remotes(fuzz):
    def attempt(content):
        Path("schema.yaml").write_bytes(content)
        RemoteList(Path()).add(Remote("new", "elsewhere"))
        for remote in RemoteList(Path()).remotes:
            RemoteList(Path()).set_pin(remote.name, "sha256:0")
        RemoteList(Path()).remove("new")

    fuzz(60, lambda rng: damaged_file(rng, "schema.yaml", samples.SCHEMA.encode()), attempt)


def test_a_damaged_config_file(fuzz):
    def attempt(content):
        Path("config.toml").write_bytes(content)
        open_store(config="config.toml", no_embed=True).close()

    fuzz(150, lambda rng: damaged_file(rng, "config.toml", samples.CONFIG.encode()), attempt)


def test_a_list_of_remotes_with_a_nested_key_is_left_as_it_is(tmp_path):
    (tmp_path / "schema.yaml").write_text(text := "remotes:\n  - {name: people, url: here, [[x]]: y}\n")
    with pytest.raises(InvalidInput):
        RemoteList(tmp_path).add(Remote("new", "elsewhere"))
    assert (tmp_path / "schema.yaml").read_text() == text
