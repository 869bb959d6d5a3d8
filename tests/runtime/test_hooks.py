import pytest

from khive_desktop import Call, EntityType, InvalidInput, KindHook, Pack, Params, verb
from tests.packs.client import Client


class Recording(KindHook):
    """Refuses in the method named by `refusing`."""

    def __init__(self):
        self.calls, self.refusing = [], None

    def _called(self, method, value):
        self.calls.append((method, value))
        if method == self.refusing:
            raise InvalidInput("the hook says no")

    def methods(self):
        return [method for method, _ in self.calls]

    async def prepare_create(self, runtime, args):
        self._called("prepare", dict(args))
        args["properties"] = {"serves": args.pop("serves", 1)}

    async def after_create(self, runtime, record_id, args):
        self._called("after", record_id)

    def normalize_note_update(self, note, patch):
        patch["content"] = patch["content"].upper()

    def validate_note_update(self, note, patch):
        self._called("note", (note["content"], patch["content"]))

    def validate_entity_update(self, entity):
        self._called("entity", entity["properties"])

    def validate_links(self, specs):
        self._called("links", len(specs))

    def validate_proposal_entity(self, draft):
        self._called("proposed entity", draft)

    def validate_proposal_note(self, draft):
        self._called("proposed note", draft)


class StockParams(Params):
    entity_type: str


@verb("kitchen.stock", "Commissive")
async def stock(call: Call, params: StockParams):
    return await call.runtime.create_entity(call.token, "recipe", "Stock", entity_type=params.entity_type)


@pytest.fixture
def hook():
    return Recording()


@pytest.fixture
def kitchen(hook):
    class Kitchen(Pack):
        name = "kitchen"
        entity_kinds = {"recipe": ("dish",)}  # noqa: RUF012
        note_kinds = ("tasting",)
        entity_types = (EntityType("recipe", "soup", ("broth",)),)
        kind_hooks = dict.fromkeys(("recipe", "tasting"), hook)
        handlers = (stock,)

    return Kitchen


@pytest.fixture
def kg(store_path, store_key, kitchen):
    with Client(store_path, store_key, packs=["kg", "desktop", kitchen]) as client:
        yield client


def test_prepare_create_gets_the_extras_of_single_and_bulk_creates_by_canonical_kind(kg, hook):
    single = kg.create(kind=" Dish ", name="Pho", serves=4)
    bulk = kg.create(items=[{"kind": "tasting", "content": "x", "serves": 2}], verbose=True)["results"][0]["result"]
    assert (single["kind"], single["properties"], bulk["properties"]) == ("recipe", {"serves": 4}, {"serves": 2})
    assert [value for method, value in hook.calls if method == "after"] == [single["id"], bulk["id"]]


def test_a_refusal_before_a_create_stops_it_and_a_failure_after_it_does_not(kg, hook):
    hook.refusing = "prepare"
    assert kg.refused("create", kind="recipe", name="Pho").reason == "the hook says no"
    hook.refusing = "after"
    kg.entity("Pho", "recipe")
    assert kg.names() == ["Pho"]


def test_a_note_update_is_normalised_and_then_validated(kg, hook):
    note = kg.note("salty", kind="tasting")
    assert kg.update(id=note, content="sweet")["content"] == "SWEET"
    assert hook.calls[-1] == ("note", ("salty", "SWEET"))
    hook.refusing = "note"
    kg.refused("update", id=note, content="sour")


def test_an_entity_is_validated_as_the_update_would_leave_it(kg, hook):
    kg.update(id=kg.entity("Pho", "recipe"), properties={"hot": True})
    asked = [value for method, value in hook.calls if method == "entity"]
    assert asked == [{"serves": 1}, {"serves": 1, "hot": True}]


def test_an_atomic_bulk_link_is_judged_as_one_graph(kg, hook):
    a, b, c = kg.entities("A", "B", "C", kind="recipe")
    links = [{"source_id": a, "target_id": end, "relation": "links_to"} for end in (b, c)]
    hook.refusing, hook.calls = "links", []
    kg.refused("link", links=links)
    kg.refused("link", **links[0])
    assert kg.link(links=links, atomic=False)["failed"] == 2
    assert [count for _, count in hook.calls] == [2, 1, 1, 1]


def test_a_proposed_entity_is_checked_only_on_apply_with_a_read_only_draft(kg, hook):
    proposal = kg.proposal({"kind": "add_entity", "entity": {"kind": "Dish", "name": "Pho"}})
    assert hook.calls == []
    kg.review(id=proposal, decision="approve")
    (method, draft), _ = hook.calls
    assert (method, draft["kind"], kg.get(id="Pho")["properties"]) == ("proposed entity", "recipe", None)
    with pytest.raises(TypeError):
        draft["name"] = "Other"


def test_a_proposed_note_is_checked_twice_and_may_fail_the_second_time(kg, hook):
    changeset = {"kind": "add_note", "note": {"kind": "TASTING", "content": "salty"}}
    proposal = kg.proposal(changeset)
    hook.refusing = "proposed note"
    kg.review(id=proposal, decision="approve")
    assert hook.methods() == ["proposed note"] * 2
    assert (kg.get(id=proposal)["apply_error"], kg.found("salty", "note")) == ("the hook says no", [])
    kg.refused("propose", title="t", description="d", changeset=changeset)


def test_a_proposals_checks_cannot_alter_its_draft_and_hold_back_no_create(kg, hook):
    hook.validate_proposal_entity = lambda draft: draft["properties"].clear()
    entity = {"kind": "recipe", "name": "Pho", "properties": {"hot": True}}
    kg.review(id=kg.proposal({"kind": "add_entity", "entity": entity}), decision="approve")
    assert kg.get(id="Pho")["properties"] == {"hot": True}
    hook.refusing = "proposed note"
    assert [kg.note("salty", kind="tasting")] == kg.ids("tasting")


def test_a_proposed_update_and_a_change_of_relation_meet_the_hooks_too(kg, hook):
    pho = kg.entity("Pho", "recipe")
    edge = kg.edge(pho, "links_to", kg.entity("Soup"))
    hook.refusing = "links"
    assert kg.refused("update", id=edge, relation="instance_of").reason == "the hook says no"
    hook.refusing = "entity"
    hook.validate_entity_update = lambda entity: hook._called("entity", None)
    kg.review(id=(proposal := kg.proposal({"kind": "update_entity", "id": pho, "patch": {}})), decision="approve")
    assert kg.get(id=proposal)["apply_error"] == "the hook says no"


def test_the_runtime_checks_subtypes_only_once_a_validator_is_installed(kg, kitchen):
    assert kg("kitchen.stock", entity_type="Broth")["entity_type"] == "soup"
    assert "valid: soup" in kg.refused("kitchen.stock", entity_type="cake").reason
    with Client(packs=[kitchen]) as alone:
        assert alone("kitchen.stock", entity_type="cake")["entity_type"] == "cake"


def test_every_pack_registers_before_the_first_dispatch():
    class Registering(Pack):
        name = "registering"
        intentionally_verbless = True

        def register_embedders(self, runtime):
            runtime.embedders["tiny"] = len

        def register_entity_type_validator(self, runtime):
            runtime.entity_type_validator = max

        def register_note_search_ann_provider(self, runtime):
            runtime.note_search_provider = sorted

    with Client(packs=[Registering]) as kg:
        runtime = kg.registry.runtime
        slots = (runtime.embedder("tiny"), runtime.entity_type_validator, runtime.note_search_provider)
    assert slots == (len, max, sorted)


def test_every_subscriber_hears_of_every_committed_change_to_a_note(kg):
    heard = []
    kg.registry.runtime.note_mutation_hooks += [lambda note_id: 1 / 0, heard.append]
    a, b = kg.note("a"), kg.note("b")
    assert heard == [a, b]
    for change, wanted in [
        (lambda: kg.update(id=a, content="c"), [a]),
        (lambda: kg.delete(id=a), [a]),
        (lambda: kg.restore(id=a), [a]),
        (lambda: kg.merge(into_id=a, from_id=b, kind="note", dry_run=True), []),
        (lambda: kg.merge(into_id=a, from_id=b, kind="note"), [a, b]),
        (kg.undo, [a, b]),
        (lambda: kg.delete(id=b, hard=True), [b]),
        (lambda: kg.entity("No note"), []),
    ]:
        heard.clear()
        change()
        assert sorted(heard) == sorted(wanted)
