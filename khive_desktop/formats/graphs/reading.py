"""Reads a graph in XML. Its root element says whether it is GraphML or GEXF, whatever the file is called."""

from pathlib import Path

from khive_desktop.formats.graphs.gexf import Gexf
from khive_desktop.formats.graphs.graphml import GraphMl
from khive_desktop.formats.graphs.markup import Element, elements
from khive_desktop.formats.objects import check_storable, read_items
from khive_desktop.formats.records import FileRows, ReadOptions
from khive_desktop.formats.text import naming, read_bytes, read_text
from khive_desktop.model.errors import InvalidInput

_RECORDS = frozenset(
    {("graph", "node"), ("graph", "edge"), ("graph", "hyperedge"), ("nodes", "node"), ("edges", "edge")}
)


def read_xml_graph(path: Path, options: ReadOptions) -> list[FileRows]:
    """XML declares its own encoding, so there is no guess; a named one overrules the declaration."""
    if options.encoding:
        text = read_text(path, options.encoding)
        content = text.encode(errors="surrogatepass")
    else:
        content = read_bytes(path)
    nodes, edges = (FileRows(path, title=title, encoding=options.encoding) for title in ("nodes", "edges"))
    graph: GraphMl | Gexf | None = None
    with naming(path):
        for element in elements(content, "utf-8" if options.encoding else None, _RECORDS, options.progress):
            if graph is None:
                graph = _reader_of(element)
            if element.parent is None:
                nodes.about = graph.finish(element)
                nodes.warnings = [f"{path.name}: {warning}" for warning in graph.warnings]
            elif element.tag == "hyperedge":
                edges.leave_out(element.line, "a hyperedge has no one source and target", "edges")
            else:
                graph.add(element)
        assert graph is not None
        check_storable(nodes.about)
        read_items(nodes, sorted(graph.nodes, key=lambda item: item.line), options, "entities", {"id": "id"})
        read_items(edges, graph.edges, options, "edges", {"source": "source", "target": "target"})
    return [nodes, edges]


def _reader_of(element: Element) -> GraphMl | Gexf:
    while element.parent:
        element = element.parent
    if element.tag not in ("graphml", "gexf"):
        raise InvalidInput(f"this is neither GraphML nor GEXF: its root element is <{element.tag[:40]}>")
    return GraphMl() if element.tag == "graphml" else Gexf()
