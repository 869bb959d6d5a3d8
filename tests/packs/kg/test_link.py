import pytest

from tests.packs.client import NO_SUCH_ID, pick


@pytest.fixture
def link(kg):
    a, b = kg.entities("A", "B")
    return {"source_id": a, "target_id": b, "relation": "extends"}


def test_linking_again_replaces_weight_and_metadata_and_keeps_the_edge(kg, link):
    first = kg.link(**link, weight=0.5, metadata={"k": 1})
    assert pick(first, "mutation", "weight", "metadata", "target_backend") == ("created", 0.5, {"k": 1}, None)
    again = kg.link(**link)
    assert pick(again, "mutation", "weight", "metadata") == ("updated", 1.0, None)
    assert pick(again, "id", "created_at") == pick(first, "id", "created_at")
    assert kg.triples() == [("A", "extends", "B")]


def test_a_deleted_edge_comes_back_only_on_request(kg, link):
    kg.delete(id=(edge := kg.link(**link)["id"]))
    assert edge in kg.refused("link", **link).reason
    back = kg.link(**link, weight=0.1, resurrect=True)
    assert pick(back, "id", "mutation", "weight", "deleted_at") == (edge, "resurrected", 0.1, None)


def test_a_symmetric_edge_is_stored_once_in_order_and_echoed_as_given(kg):
    low, high = sorted(kg.entities("A", "B"))
    made = kg.link(source_id=high, target_id=low, relation="composed_with")
    assert pick(made, "source_id", "target_id") == (high, low)
    assert pick(kg.get(id=made["id"]), "source_id", "target_id") == (low, high)
    assert kg.edge(low, "composed_with", high) == made["id"]
    assert kg.edge(low, "extends", high) != kg.edge(high, "extends", low)


def test_an_edge_takes_the_callers_namespace(kg, link):
    ours, theirs = kg.link(**link), kg.link(**link, namespace="other")
    assert pick(theirs, "namespace", "mutation") == ("other", "created")
    assert kg.ids("edge") == [ours["id"]]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"relation": "owns"}, "concept owns concept is not allowed; legal for this pair: contains, part_of"),
        ({"relation": "annotates"}, "not allowed"),
        ({"relation": None}, "relation is required"),
        ({"target_id": NO_SUCH_ID}, "no record"),
        ({"source_id": NO_SUCH_ID, "target_id": NO_SUCH_ID}, "itself"),
        ({"target_id": "B"}, "no record"),
        ({"weight": 1.01}, "weight"),
        ({"weight": -0.01}, "weight"),
        ({"weight": True}, "weight"),
        ({"metadata": []}, "metadata"),
        ({"metadata": {"optional": "yes"}}, "true or false"),
        ({"metadata": {"khive:secret_gate": 1}}, "reserved"),
        ({"dependency_kind": "build"}, "depends_on only"),
    ],
)
def test_what_link_refuses(kg, link, given, cause):
    assert cause in kg.refused("link", **link | given).reason


def test_both_ends_must_be_live_and_different(kg, link):
    assert "itself" in kg.refused("link", **link | {"target_id": link["source_id"][:8]}).reason
    kg.delete(id="B")
    assert kg.refused("link", **link).code == "not_found"


@pytest.mark.parametrize(
    ("source", "target", "filled"),
    [
        ("project", "project", "build"),
        ("service", "service", "runtime"),
        ("service", "dataset", "data"),
        ("service", "artifact", "artifact"),
        ("artifact", "project", "tooling"),
        ("artifact", "service", "tooling"),
        ("document", "document", "normative"),
        ("service", "project", None),
    ],
)
def test_a_dependency_kind_is_filled_in_with_a_hint(kg, source, target, filled):
    made = kg.link(source_id=kg.entity("A", source), target_id=kg.entity("B", target), relation="depends_on")
    assert ("hint" in made, made["metadata"]) == (bool(filled), filled and {"dependency_kind": filled})
    assert "hint" not in kg.get(id=made["id"])


def test_the_metadatas_dependency_kind_wins_and_must_be_a_known_one(kg):
    a, b = kg.entities("A", "B", kind="project")
    link = {"source_id": a, "target_id": b, "relation": "depends_on", "dependency_kind": "data"}
    assert kg.link(**link)["metadata"] == {"dependency_kind": "data"}
    assert kg.link(**link, metadata={"dependency_kind": "runtime"})["metadata"] == {"dependency_kind": "runtime"}
    for wrong in (None, "soft", []):
        assert "one of" in kg.refused("link", **link, metadata={"dependency_kind": wrong}).reason


def test_a_bulk_link_skips_repeats_and_is_all_or_nothing_unless_told_otherwise(kg, link):
    kg.link(**link)
    kg.delete(id=kg.link(**link | {"relation": "refutes"})["id"])
    links = [link | {"relation": relation} for relation in ("enables", "enables", "extends", "refutes", "owns")]
    assert "links[3]" in kg.refused("link", links=links[:4]).reason
    assert "at most 1000" in kg.refused("link", links=[link] * 1001).reason
    reply = kg.link(links=links, atomic=False, verbose=True)
    assert pick(reply, "attempted", "created", "updated", "resurrected", "skipped", "failed") == (5, 1, 1, 0, 1, 2)
    assert ([error["index"] for error in reply["errors"]], len(reply["edges"])) == ([3, 4], 2)
    assert kg.link(links=[links[3] | {"resurrect": True}])["resurrected"] == 1
