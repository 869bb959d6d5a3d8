"""Tells a screen reader what is selected on the canvas, which to it is only a picture."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit.widgets import announce
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.graph import Graph
from khive_desktop.model.records import counted, shortened

_NOTHING = "Nothing is selected. The arrow keys go from node to node."


def _record_words(graph: Graph, seq: int) -> str:
    def name(node: int) -> str:
        return shortened(first_line(graph.nodes.label[node]))

    if (edge := int(graph.edges.locate([seq])[0])) >= 0:
        return f"Edge: {name(graph.source[edge])} {graph.edges.label.at(edge)} {name(graph.target[edge])}"
    if (node := int(graph.nodes.locate([seq])[0])) < 0:
        return "A record that is not drawn"
    kind = graph.nodes.word.at(node)
    if graph.nodes.is_note[node]:
        kind += " note"
    return f"{name(node)}, {kind}, {counted(len(graph.edges_touching(node)), 'edge')}"


def selection_words(graph: Graph, selection: Sequence[int]) -> str:
    if not selection:
        return _NOTHING
    words = _record_words(graph, selection[-1])
    return f"{words}. {len(selection):,} selected" if len(selection) > 1 else words


def narrate(canvas: QWidget, view: GraphView) -> None:
    def tell() -> None:
        canvas.setAccessibleDescription(words := selection_words(view.graph, view.selection))
        if canvas.hasFocus():
            announce(canvas, words)

    view.selection_changed.connect(tell)
    tell()
