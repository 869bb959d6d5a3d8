import pytest

from khive_desktop import BootError, Call, EntityType, Identity, Pack, Params, open_store, verb
from tests.packs.client import Client

BUILT_IN = ["kg", "desktop", "memory", "brain", "gtd", "git", "workspace", "blob", "comm"]


def handler(name, params=Params, *, public=True):
    async def run(call: Call, given: params):
        return name if public else "internal"

    return verb(name, "Assertive", public=public)(run)


def pack(name, **declared):
    return type(name, (Pack,), {"name": name, "handlers": [handler(f"{name}.go")]} | declared)


def names(registry):
    return [each.name for each in registry.packs]


class Presented(Params):
    presentation_per_op: str


BOOT_ERRORS = [
    (["kg", "nope"], "unknown_pack", {"known": BUILT_IN}),
    (["kg", pack("kg")], "pack_redeclared", {"name": "kg"}),
    (
        ["desktop", pack("a", requires=["b"])],
        "missing_pack_dependencies",
        {"missing": [{"from": "desktop", "requires": "kg"}, {"from": "a", "requires": "b"}]},
    ),
    (
        [pack("a", requires=["b"]), pack("b", requires=["c"]), pack("c", requires=["a"])],
        "circular_pack_dependency",
        {"cycle": ["a", "b", "c", "a"]},
    ),
    ([pack("a", handlers=[handler("a.inner", public=False)])], "verbless_pack", {"name": "a"}),
    (
        ["kg", pack("a", handlers=[handler("get")])],
        "verb_collision",
        {"verb": "get", "first_pack": "kg", "second_pack": "a"},
    ),
    ([pack("a", handlers=[handler("a.go", Presented)])], "reserved_envelope_param", {"verb": "a.go"}),
    ([pack("a", consumer_kinds=["*"])], "invalid_input", {}),
    (["kg", pack("a", entity_types=[EntityType("concept", "recipe", ("Algo",))])], "entity_type_collision", {}),
    ([pack("a", open_to_agents=["get"])], "invalid_input", {}),
    ([pack("a", schema=["CREATE TABLE"])], "pack_schema", {"name": "a"}),
]


@pytest.mark.parametrize(("packs", "problem", "details"), BOOT_ERRORS, ids=[case[1] for case in BOOT_ERRORS])
def test_what_stops_the_boot(store_path, store_key, packs, problem, details):
    with pytest.raises(BootError) as failure:
        open_store(store_path, store_key.recovery_key, packs=packs)
    assert failure.value.problem == failure.value.to_wire()["code"] == problem
    assert failure.value.details.items() >= details.items()
    assert not store_path.with_name("graph.khive-wal").exists()


def test_the_configured_actor_must_be_spelt_like_a_namespace():
    with pytest.raises(BootError, match="Ada Lovelace"):
        open_store(identity=Identity(actor_id="Ada Lovelace"))


def test_dependencies_come_first_and_ties_keep_the_order_of_selection():
    with open_store(packs=[pack("c", requires=["a"]), pack("b"), pack("a"), pack("d")]) as registry:
        assert names(registry) == ["b", "a", "c", "d"]


@pytest.mark.parametrize(
    ("argument", "variable", "loaded"),
    [([], " ", BUILT_IN), ([], "kg,", ["kg"]), ([], "desktop kg", ["kg", "desktop"]), (["kg"], "x", ["kg"])],
)
def test_the_first_source_that_names_packs_decides(monkeypatch, argument, variable, loaded):
    monkeypatch.setenv("KHIVE_PACKS", variable)
    with open_store(packs=argument) as registry:
        assert names(registry) == loaded


def test_verbs_are_named_after_their_pack_and_those_of_kg_are_bare_except_for_streams():
    with open_store() as registry:
        for name, each in registry.all_handlers_with_names():
            assert each.name.rpartition(".")[0] in (("", "stream") if name == "kg" else (name,))
            assert each.description


def test_an_internal_handler_is_unlisted_and_collides_with_nothing():
    inner = [handler("a.inner", public=False), handler("b.go", public=False)]
    with Client(packs=[pack("a", handlers=inner, intentionally_verbless=True), pack("b"), "kg"]) as kg:
        assert (kg("a.inner"), kg("b.go")) == ("internal", "b.go")
        listed = kg.verbs(pack="a")
        assert (listed["verbs"], listed["pack_counts"]["a"], listed["pack_counts"]["b"]) == ([], 0, 1)
        assert "a.inner" not in [each.name for each in kg.registry.all_verbs()]
        assert ("a", inner[0]) in kg.registry.all_handlers_with_names()


def test_a_packs_tables_are_made_at_each_boot(store_path, store_key):
    schema = ["CREATE TABLE IF NOT EXISTS a_boots (n)", "INSERT INTO a_boots VALUES (1)"]
    with Client(store_path, store_key, packs=[pack("a", schema=schema)]) as kg:
        kg.restart()
        assert kg.read(lambda reader: reader.db.execute("SELECT count(*) FROM a_boots").fetchone()) == (2,)


async def test_consumer_kinds_are_merged_and_every_pack_is_warmed():
    warmed = []

    async def warm(self):
        warmed.append(self.name)
        raise RuntimeError

    packs = [pack("a", consumer_kinds=["y", "x"], warm=warm), pack("b", consumer_kinds=["x", "z"], warm=warm)]
    with open_store(packs=packs) as registry:
        await registry.warm()
        assert (registry.brain_consumer_kinds(), warmed) == (["y", "x", "z"], ["a", "b"])
