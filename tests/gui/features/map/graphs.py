"""Graphs for the canvas's tests."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from khive_desktop.gui.features.map.layouts import lay_out_now
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.graph import Coded, Edges, Graph, Nodes
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate


class Sketch:
    """Builds graphs by name. Its seqs pass 32 bits, as a store's may."""

    def __init__(self):
        self.seq, self._nodes, self._edges = {}, {}, {}

    def __getitem__(self, name):
        return self.seq[name]

    def _next(self, name, substrate):
        self.seq[name] = 2**33 + (len(self.seq) + 1) * SEQ_STRIDE + substrate
        return self.seq[name]

    def node(self, name, kind="concept", tags=(), label=None, subtype="", own=""):
        self._nodes[self._next(name, Substrate.ENTITY)] = (kind, label or name, tuple(tags), subtype, own)

    def edge(self, source, target, relation="links_to", weight=1.0, label=None, name=None, own=""):
        for end in (source, target):
            if end not in self.seq:
                self.node(end)
        name = name or f"{source}>{target}"
        seq = self._next(name if name not in self.seq else (name, len(self.seq)), Substrate.EDGE)
        self._edges[seq] = (
            self[source],
            self[target],
            relation,
            label or own or relation.replace("_", " "),
            weight,
            own,
        )

    def note(self, name, *annotated, kind="observation", text=""):
        self._nodes[self._next(name, Substrate.NOTE)] = (kind, f"{name}\n{text}".strip(), (), "", "")
        for target in annotated:
            self.edge(name, target, "annotates")

    def seqs(self, *names):
        return [self[name] for name in names]

    def names(self, seqs):
        name_of = {seq: name for name, seq in self.seq.items()}
        return [name_of[int(seq)] for seq in seqs]

    def shown(self, view):
        return set(self.names(view.scene.seq))

    def view(self, viewport=(900, 640)):
        view = GraphView(self.graph())
        view.viewport = viewport
        lay_out_now(view)
        return view

    def graph(self, without=()):
        gone = {self[name] for name in without}
        nodes = {seq: row for seq, row in self._nodes.items() if seq not in gone}
        edges = {seq: row for seq, row in self._edges.items() if seq not in gone}
        kind, label, tags, subtype, own_kind = zip(*nodes.values(), strict=True) if nodes else [()] * 5
        source, target, relation, words, weight, own = zip(*edges.values(), strict=True) if edges else [()] * 6
        return Graph(
            Nodes(
                np.array(list(nodes), np.int64),
                kind=Coded.of(kind),
                label=np.array(label, object),
                tags=Coded.of(tags),
                subtype=Coded.of(subtype),
                own_kind=Coded.of(own_kind),
            ),
            Edges(
                *(np.array(column, np.int64) for column in (list(edges), source, target)),
                Coded.of(relation),
                Coded.of(words),
                np.array(weight, np.float32),
                Coded.of(own),
            ),
        )


def engines():
    sketch = Sketch()
    sketch.node("Ada", "person", ["victorian"])
    sketch.node("Babbage", "person", ["victorian"])
    sketch.node("Engine", "project", ["victorian", "machine"])
    sketch.node("Loom", "artifact", ["machine"])
    sketch.edge("Ada", "Babbage", label="wrote to")
    sketch.edge("Ada", "Engine", "part_of", weight=0.4)
    sketch.edge("Babbage", "Engine", "part_of")
    sketch.edge("Engine", "Loom", "depends_on", weight=0.7)
    sketch.edge("Loom", "Cards", "depends_on")
    sketch.node("Alone")
    sketch.note("Note G", "Ada", text="Was it hers?")
    sketch.note("Doubt", "Engine>Loom", text="Only the cards were borrowed.")
    return sketch


def hub(spokes):
    sketch = Sketch()
    for spoke in range(spokes):
        sketch.edge("Hub", f"Spoke {spoke}", "contains" if spoke % 10 else "enables")
    return sketch


def villages(count, size):
    """Dense groups, each round a mayor and with a tag of its own, joined in a ring."""
    sketch, random = Sketch(), np.random.default_rng(0)
    for village in range(count):
        names = [f"Mayor {village}", *(f"Villager {village}.{number}" for number in range(1, size))]
        for number, name in enumerate(names):
            sketch.node(name, tags=[f"village {village}"])
            for other in {0, *random.integers(0, number, 2).tolist()} if number else ():
                sketch.edge(name, names[other])
    for village in range(count):
        sketch.edge(f"Villager {village}.1", f"Villager {(village + 1) % count}.2")
    return sketch


def sample():
    sketch, records = Sketch(), json.loads(files("khive_desktop.resources").joinpath("sample.json").read_text("utf-8"))
    for entity in records["entities"]:
        sketch.node(entity["ref"], entity["kind"], entity.get("tags", ()), entity["name"])
    for edge in records["edges"]:
        label = ", ".join(edge.get("labels", ()))
        sketch.edge(edge["source"], edge["target"], edge["relation"], edge.get("weight", 1), label, edge.get("ref"))
    for note in records["notes"]:
        sketch.note(note["name"], *note["annotates"], kind=note["kind"], text=note["content"])
    return sketch


@cache
def _laid_out(make, *arguments):
    sketch = make(*arguments)
    return sketch, sketch.graph(), sketch.view().state()


def laid_out(make, *arguments):
    """A sketch, which must not be changed, and a fresh view of it. The layout is computed once."""
    sketch, graph, state = _laid_out(make, *arguments)
    view = GraphView(graph)
    view.restore(state)
    return sketch, view


def positions(view):
    return dict(zip(view.scene.seq.tolist(), map(tuple, view.scene.xy.tolist()), strict=True))
