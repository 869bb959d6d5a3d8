"""A proposed change among the records around it, as nodes and arrows with places. It knows no Qt."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from khive_desktop.analysis.force import force_layout
from khive_desktop.gui.api.proposals import Named
from khive_desktop.gui.features.inbox.proposals.draft import Draft, Part
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.graph import Graph
from khive_desktop.model.own_words import NO_WORDS, Vocabulary
from khive_desktop.model.records import Edge, edge_label, kind_word
from khive_desktop.model.values import Json, full_id

#: `ghost` is proposed, `touched` is stored and named by the proposal, and `near` is only its surroundings.
Look = Literal["ghost", "touched", "near", "left_out"]

MOST_NODES = 120
_NODES_WITH_SURROUNDINGS = 14
_NEIGHBOURS_EACH = 5


class Dot(NamedTuple):
    name: str
    kind: str
    is_note: bool
    look: Look
    part: Part | None = None
    seq: int | None = None


class Arrow(NamedTuple):
    source: int
    target: int
    label: str
    look: Look
    part: Part | None = None


@dataclass
class Sketch:
    dots: list[Dot] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    xy: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 2), np.float32))
    words: Vocabulary = NO_WORDS


class _Sketcher:
    def __init__(self, named: Named, graph: Graph, draft: Draft) -> None:
        self._named = named
        self._graph = graph
        self._draft = draft
        self.sketch = Sketch(words=graph.vocabulary)
        self._dot_of: dict[str | int, int] = {}

    def add(self, dot: Dot, *keys: str | int | None) -> int:
        self.sketch.dots.append(dot)
        self._dot_of |= {key: len(self.sketch.dots) - 1 for key in keys if key is not None}
        return len(self.sketch.dots) - 1

    def stored(self, row: int, look: Look) -> int:
        nodes = self._graph.nodes
        if (seq := int(nodes.seq[row])) not in self._dot_of:
            self.add(
                Dot(first_line(nodes.label[row]), nodes.word.at(row), bool(nodes.is_note[row]), look, seq=seq), seq
            )
        return self._dot_of[seq]

    def end(self, reference: str) -> int | None:
        """A stored edge is stood for by its source."""
        if reference in self._dot_of or not (record_id := full_id(reference)):
            return self._dot_of.get(reference)
        record = self._named.get(record_id)
        seq = record.source_seq if isinstance(record, Edge) else record.seq if record else -1
        row = int(self._graph.nodes.locate([seq])[0])
        return self.stored(row, "touched") if row >= 0 else None

    def join(self, source: int | None, target: int | None, label: str, look: Look, part: Part | None = None) -> None:
        if source is not None and target is not None and source != target:
            self.sketch.arrows.append(Arrow(source, target, label, look, part))

    def add_parts(self, parts: dict[Part, Json]) -> None:
        out = self._draft.left_out
        looks: dict[Part, Look] = {part: "left_out" if part in out else "ghost" for part in parts}
        dots = {}
        for part, each in [(part, each) for part, each in parts.items() if part[0] != "edges"][:MOST_NODES]:
            dot = Dot(each.get("name") or each.get("content", ""), each["kind"], part[0] == "notes", looks[part], part)
            if swapped := self._draft.swaps.get(part):
                dot = Dot(
                    swapped.name, kind_word(swapped), False, "left_out" if part in out else "touched", part, swapped.seq
                )
            dots[part] = self.add(dot, each.get("ref"), dot.seq)
        for part, each in parts.items():
            if part[0] == "edges" and len(self.sketch.dots) < 2 * MOST_NODES:
                source = self.end(each["source"])
                label = edge_label(each["relation"], each.get("labels"))
                self.join(source, self.end(each["target"]), label, looks[part], part)
                if source is not None and each.get("ref"):
                    self._dot_of[each["ref"]] = source
        for part, place in dots.items():
            for end in (parts[part].get("annotates") or ())[:_NEIGHBOURS_EACH]:
                self.join(place, self.end(end), "", looks[part])

    def add_surroundings(self) -> None:
        graph = self._graph
        dots = self.sketch.dots
        rows = [
            row for row in graph.nodes.locate([dot.seq for dot in dots if dot.seq is not None]).tolist() if row >= 0
        ]
        each = min(_NEIGHBOURS_EACH, max(_NODES_WITH_SURROUNDINGS - len(dots), 0) // max(len(rows), 1))
        touching = [
            np.flatnonzero((graph.source == row) | (graph.target == row)) for row in rows[:_NODES_WITH_SURROUNDINGS]
        ]
        among = np.flatnonzero(np.isin(graph.source, rows) & np.isin(graph.target, rows))[:MOST_NODES]
        for edge in dict.fromkeys(np.concatenate([among, *(edges[:each] for edges in touching)]).tolist()):
            ends = (self.stored(int(end[edge]), "near") for end in (graph.source, graph.target))
            self.join(next(ends), next(ends), graph.edges.label.at(edge), "near")


def sketch_of(named: Named, graph: Graph, draft: Draft) -> Sketch:
    """The places depend only on which records are drawn, so unticking a part moves nothing."""
    sketcher = _Sketcher(named, graph, draft)
    change = draft.original
    end = sketcher.end
    join = sketcher.join
    match change["kind"]:
        case "add_subgraph":
            sketcher.add_parts(draft.parts)
        case "update_entity" | "change_kind" | "delete_record":
            end(change["id"])
        case "add_edge":
            join(end(change["source"]), end(change["target"]), edge_label(change["relation"], None), "ghost")
        case "merge_entities":
            join(end(change["from"]), end(change["into"]), "merges into", "ghost")
        case "supersede_entity":
            join(end(change["new"]), end(change["old"]), "supersedes", "ghost")
    sketcher.add_surroundings()
    sketch = sketcher.sketch
    source, target = np.array([arrow[:2] for arrow in sketch.arrows], np.int32).reshape(-1, 2).T
    places = force_layout(len(sketch.dots), np.ascontiguousarray(source), np.ascontiguousarray(target))
    sketch.xy = sketch.xy if places is None else places
    return sketch
