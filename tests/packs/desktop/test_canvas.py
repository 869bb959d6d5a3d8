import json

import pytest


def card(name, sort="text", **more):
    return {"id": name, "type": sort, "x": 0, "y": 0, "width": 280, "height": 140} | more


def arrow(source, target, **more):
    return {"id": source + target, "fromNode": source, "toNode": target} | more


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (path := tmp_path / "Board.canvas").write_text(content if isinstance(content, str) else json.dumps(content))
        return str(path)

    return save


def test_a_second_import_adds_only_a_view(kg, saved):
    nodes = [
        card("a", text="Heat"),
        card("b", text="Entropy\nIt grows."),
        card("c", "link", url="https://example.org/heat"),
        card("d", "file", file="Scans/engine.png"),
        card("e", "file", file="Other/engine.png"),
        card("f", "widget"),
    ]
    edges = [arrow("b", "a", label="Extends"), arrow("a", "c", fromEnd="arrow", toEnd="none"), arrow("a", "gone")]
    first, second = (kg("desktop.import_canvas", path=saved({"nodes": nodes, "edges": edges})) for _ in range(2))
    assert (first["added"], first["left_out"]) == ({"entities": 5, "edges": 2}, {"cards": 1, "arrows": 1})
    assert (second["added"], second["places"]) == ({"entities": 0, "edges": 0}, first["places"])
    assert (first["view"]["name"], second["view"]["name"]) == ("Board", "Board 2")
    heat, entropy, address, *_ = first["places"]
    assert kg.get(id=entropy)["description"] == "It grows."
    found = {(each["source_id"], each["relation"], each["target_id"]) for each in kg.list(kind="edge")["items"]}
    assert found == {(entropy, "extends", heat), (address, "links_to", heat)}


def test_a_projections_ties_do_not_become_edges(kg, saved):
    ids = [kg.create(kind="person", name=name)["id"] for name in ("Ada", "Charles")]
    board = {"nodes": [card(each, text="x") for each in ids], "edges": [arrow(*ids, id="shared-0")]}
    made = kg("desktop.import_canvas", path=saved(board))
    assert (list(made["places"]), made["added"]) == (ids, {"entities": 0, "edges": 0})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not valid JSON"),
        ("", "has no cards"),
        ([], "not a JSON Canvas"),
        ({"nodes": [card("a", x="left")]}, "nodes 1 x"),
        ({"nodes": [card("a", y=float("nan"))]}, "nodes 1 y"),
        ({"nodes": [card("a", text="\ud800")]}, "not a JSON Canvas"),
        ({"nodes": [card("a", text="\0")]}, "NUL"),
        ({"nodes": [card("a"), card("a")]}, "the same id"),
        ({"nodes": [card(str(n)) for n in range(5001)]}, "at most 5000"),
        ({"nodes": [card(str(n), "group") for n in range(501)]}, "at most 500 groups"),
    ],
)
def test_a_bad_canvas_is_refused_with_its_cause(kg, saved, content, cause):
    assert cause in kg.refused("desktop.import_canvas", path=saved(content)).reason
