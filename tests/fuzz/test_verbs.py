"""Every verb, given arguments made from its parameter model, has a result or a clear error that writes nothing."""

import copy

import orjson
import pytest
from pydantic import ValidationError

from khive_desktop import KhiveError
from khive_desktop.host.built_in import BUILT_IN_PACKS
from tests.fuzz import samples
from tests.fuzz.mutation import FRACTIONS, NUMBERS, TEXTS, damaged_value, odd_value
from tests.packs.client import Client
from tests.repositories import Repository, edge, entity

# Only these are ever given for an address, so that nothing but a folder of the test's own is fetched.
ADDRESSES = ["./nowhere", "./repository", "", "./a\0b"]
PATHS = ["vault", "given.tsv", *["repository"] * 3, "new.json", "new.zip", "new.csv", "given.tsv/x", "x" * 300 + ".csv"]
WORDS = {
    "kind": ["concept", "person", "entity", "note", "edge", "event", "proposal", "observation", "task", "memory"],
    "relation": ["extends", "links_to", "annotates", "depends_on", "competes_with", "supersedes"],
    "path": PATHS,
    "source": ["repository", "repository", "vault"],
    "query": ["Ada", *samples.QUERIES],
    "rules": [samples.RULES],
    "text": [samples.PAGE],
    "status": ["next", "done", "active", "open"],
    "profile": ["reader"],
    "consumer": ["recall"],
    "signal": ["useful", "wrong"],
    "bytes": ["QWRh"],
    "role": ["portrait"],
    "stream": ["log"],
    "remote": ["papers"],
    "pin": ["sha256:" + "0" * 64],
    "content_ref": ["0" * 64],
}
TIMES = ("since", "until", "due", "before", "created_after", "created_before", "expiry")
PROPERTIES = {"status": "next", "due": "2030-01-01", "labels": ["x"], "depends_on": [], "tags": ["a"], "priority": "p1"}


class Arguments:
    """Mostly what a JSON schema asks for, with the store's real ids, so that calls get past the first checks."""

    def __init__(self, rng, schema, ids):
        self._rng, self._definitions, self._ids = rng, schema.get("$defs", {}), ids

    def value(self, schema, name=""):
        rng = self._rng
        if name == "url":
            return rng.choice(ADDRESSES)
        if name and rng.random() < 0.04:
            return odd_value(rng)
        if "$ref" in schema:
            return self.value(self._definitions[schema["$ref"].rpartition("/")[2]], name)
        if options := schema.get("anyOf") or schema.get("oneOf"):
            return self.value(rng.choice([each for each in options if each.get("type") != "null"]), name)
        if "enum" in schema or "const" in schema:
            return rng.choice(schema.get("enum") or [schema["const"]])
        match schema.get("type"):
            case "object" if "properties" in schema:
                fields, share = schema["properties"], rng.choice([0.1, 0.25, 0.5])
                chosen = [each for each in fields if each in schema.get("required", ()) or rng.random() < share]
                return {each: self.value(fields[each], each) for each in chosen}
            case "array":
                return [self.value(schema.get("items", {}), name) for _ in range(rng.choice([0, 1, 1, 1, 2, 3]))]
            case "string":
                return rng.choice(TEXTS if rng.random() < 0.2 else self._words(name))
            case "integer":
                return rng.choice([1, 2, rng.choice(NUMBERS), 2**63 - 1])
            case "number":
                return rng.choice([0.5, rng.choice(FRACTIONS), rng.choice(NUMBERS)])
            case "boolean":
                return rng.random() < 0.5
        return damaged_value(rng, PROPERTIES | {"kind": "add_entity", "entity": {"kind": "concept", "name": "A"}})

    def _words(self, name):
        if name in TIMES:
            return ["2030-01-01T00:00:00Z", *(text for text in TEXTS if "-01" in text or "-12" in text)]
        is_id = name.endswith(("id", "ids")) or name in ("roots", "annotates", "depends_on", "after", "target", "refs")
        if is_id and "profile" not in name:
            return self._ids
        return next((words for part, words in WORDS.items() if part in name), ["Ada", "Engine", *TEXTS[:20:3]])


@pytest.mark.parametrize("pack", [pack.name for pack in BUILT_IN_PACKS if pack.handlers])
def test_generated_arguments(fuzz, tmp_path, pack):
    repository = Repository(tmp_path / "repository")
    repository.publish([entity(1, "Ada"), entity(2, "Engine")], [edge(3, 1, 2)])
    with Client(no_embed=True) as kg:
        handlers = [handler for owner, handler in kg.registry.all_handlers_with_names() if owner == pack]
        schemas = {handler.name: handler.params.model_json_schema() for handler in handlers}
        ids, calls = [], []

        def start_afresh():
            kg.restart()
            samples.furnish(kg, tmp_path)
            ids[:] = [row["id"] for row in kg.contents().values() if "id" in row]
            ids.extend(folder["id"] for folder in kg("desktop.folders")["folders"])

        def make(rng):
            if len(calls) % 150 == 0:
                start_afresh()
            calls.append(verb := rng.choice(list(schemas)))
            return verb, Arguments(rng, schemas[verb], ids).value(schemas[verb])

        def attempt(given):
            verb, params = given
            before = kg.last_step()
            try:
                orjson.dumps(kg(verb, **copy.deepcopy(params)))
            except KhiveError as error:
                orjson.dumps(error.to_wire())
                if error.wrote_nothing and kg.last_step() != before:
                    raise AssertionError("a refusal wrote a step") from error
                raise

        fuzz(30 + 4 * len(handlers), make, attempt)


def test_every_path_with_a_nul_is_refused():
    handlers = [handler for pack in BUILT_IN_PACKS for handler in pack.handlers]
    given = {"path": "a\0b", "paths": ["a\0b"]}
    takers = [(handler, name) for handler in handlers for name in given if name in handler.params.model_fields]
    assert len(takers) > 10
    for handler, name in takers:
        with pytest.raises(ValidationError, match="character NUL"):
            handler.params.model_validate({name: given[name]})
