import pytest

from khive_desktop import InvalidInput, KindHook, Pack
from tests.packs.client import AGENT, NO_SUCH_ID, Client


def subgraph(paper, **changes):
    return {
        "kind": "add_subgraph",
        "entities": [{"ref": ref, "kind": "concept", "name": ref.title()} for ref in ("attention", "heads")],
        "edges": [
            {"ref": "builds", "source": "heads", "target": "attention", "relation": "extends", "labels": ["runs many"]},
            {"source": "attention", "target": paper, "relation": "introduced_by", "weight": 0.9},
            {"source": "quote", "target": paper, "relation": "annotates"},
        ],
        "notes": [{"ref": "quote", "kind": "reference", "content": "Section 3.2", "annotates": ["builds"]}],
    } | changes


def test_it_writes_nothing_until_approved_and_then_is_one_step(kg):
    proposal = kg.proposal(subgraph(kg.entity("Paper", "document")), by=AGENT)
    before = kg.contents()
    assert kg.names() == ["Paper"]
    kg.review(id=proposal, decision="approve")
    assert {("Attention", "introduced_by", "Paper"), ("Heads", "extends", "Attention")} < set(kg.triples())
    assert len(kg.events("proposal_applied")[0]["payload"]["result"]["success"]["created_records"]) == 6
    kg.undo()
    assert kg.contents() == before


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"edges": [{"source": "heads", "target": "nobody", "relation": "extends"}]}, "edges[0]: 'nobody' is neither"),
        ({"edges": [{"source": "heads", "target": NO_SUCH_ID, "relation": "extends"}]}, "edges[0]: no record"),
        ({"edges": [{"source": "heads", "target": "attention", "relation": "owns"}]}, "is not allowed"),
        ({"entities": [{"ref": "a", "kind": "concept", "name": "A"}] * 2}, "two parts have the ref"),
        ({"entities": [{"kind": "wizard", "name": "A"}]}, "entities[0]: unknown entity kind"),
        ({"entities": [], "edges": [], "notes": []}, "at least one"),
        ({"entities": [{"kind": "concept", "name": "A"}] * 1001}, "1000"),
    ],
)
def test_it_is_checked_whole_when_proposed(kg, changes, cause):
    changeset = subgraph(kg.entity("Paper", "document"), **changes)
    assert cause in kg.refused("propose", title="T", description="D", changeset=changeset).reason


def test_it_is_checked_again_when_applied(kg):
    paper = kg.entity("Paper", "document")
    first, second = (kg.proposal(subgraph(paper)) for _ in range(2))
    kg.review(id=first, decision="approve", max_new_entries=2)
    kg.delete(id=paper)
    kg.review(id=second, decision="approve")
    assert "max_new_entries" in kg.get(id=first)["apply_error"]
    assert "has been deleted" in kg.get(id=second)["apply_error"]
    assert kg.names() == []


def test_kind_hooks_see_each_part():
    class NoHeads(KindHook):
        def validate_proposal_entity(self, draft):
            if draft["name"] == "Heads":
                raise InvalidInput("no heads")

    class Strict(Pack):
        name, intentionally_verbless, entity_kinds, kind_hooks = "strict", True, {"part": ()}, {"part": NoHeads()}

    with Client(packs=["kg", "desktop", Strict]) as kg:
        changeset = {
            "kind": "add_subgraph",
            "entities": [{"kind": "part", "name": name} for name in ("Tails", "Heads")],
        }
        assert kg.refused("propose", title="T", description="D", changeset=changeset).reason == "entities[1]: no heads"


def test_an_edge_that_exists_keeps_its_weight(kg):
    a, b = kg.entities("A", "B")
    edge = kg.edge(a, "extends", b, weight=0.3, metadata={"page": 4})
    changeset = {"kind": "add_subgraph", "edges": [{"source": a, "target": b, "relation": "extends", "labels": ["x"]}]}
    kg.review(id=kg.proposal(changeset), decision="approve")
    assert (kg.get(id=edge)["weight"], kg.get(id=edge)["metadata"]) == (0.3, {"page": 4, "labels": ["x"]})
