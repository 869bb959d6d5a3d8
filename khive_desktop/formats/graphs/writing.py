"""Writes GraphML and GEXF."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from khive_desktop.formats.archive import Archive
from khive_desktop.formats.flat import Flat, flat_edges, flat_nodes
from khive_desktop.formats.saving import Written, save_files

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_SPECIAL = re.compile('[&<>"\x00-\x1f\ufffe\uffff]')
# A parser would turn bare tabs and line ends into spaces. Other control characters cannot be in XML at all.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def write_graphml(path: Path, archive: Archive, progress: Written | None = None) -> None:
    save_files({path: map(str.encode, _graphml(flat_nodes(archive.entities), flat_edges(archive.edges)))}, progress)


def write_gexf(path: Path, archive: Archive, progress: Written | None = None) -> None:
    save_files({path: map(str.encode, _gexf(flat_nodes(archive.entities), flat_edges(archive.edges)))}, progress)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    return _SPECIAL.sub(lambda found: _ESCAPES.get(found[0], "\ufffd"), value)


def _numbered(table: Flat, prefix: str, without: tuple[str, ...]) -> dict[str, str]:
    """An id for each column that is not an attribute of the element itself. Gephi knows `weight` by its id."""
    names = (name for name in table.columns if name not in without)
    return {name: name if name == "weight" else f"{prefix}{number}" for number, name in enumerate(names)}


def _graphml(nodes: Flat, edges: Flat) -> Iterator[str]:
    node_keys, edge_keys = _numbered(nodes, "n", ("id",)), _numbered(edges, "e", ("id", "source", "target"))
    yield _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    # Gephi shows a node's label, and Cytoscape and igraph its name.
    yield '<key id="label" for="node" attr.name="label" attr.type="string"/>\n'
    for domain, table, keys in (("node", nodes, node_keys), ("edge", edges, edge_keys)):
        for name, key in keys.items():
            yield f'<key id="{key}" for="{domain}" attr.name="{_text(name)}" attr.type="{table.columns[name]}"/>\n'

    def data(row: dict[str, Any], keys: dict[str, str]) -> str:
        return "".join(f'<data key="{keys[name]}">{_text(value)}</data>' for name, value in row.items() if name in keys)

    yield '<graph edgedefault="directed">\n'
    for row in nodes.rows:
        yield f'<node id="{row["id"]}"><data key="label">{_text(row["name"])}</data>{data(row, node_keys)}</node>\n'
    for row in edges.rows:
        own = " ".join(f'{name}="{row[name]}"' for name in ("id", "source", "target"))
        yield f"<edge {own}>{data(row, edge_keys)}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _gexf(nodes: Flat, edges: Flat) -> Iterator[str]:
    node_keys = _numbered(nodes, "n", ("id",))
    edge_keys = _numbered(edges, "e", ("id", "source", "target", "label", "weight"))
    # Version 1.2 is the one that both Gephi and networkx read by default.
    yield _DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield '<meta><creator>khive desktop</creator></meta>\n<graph defaultedgetype="directed" mode="static">\n'
    for domain, table, keys in (("node", nodes, node_keys), ("edge", edges, edge_keys)):
        yield f'<attributes class="{domain}" mode="static">\n'
        for name, key in keys.items():
            yield f'<attribute id="{key}" title="{_text(name)}" type="{table.columns[name]}"/>\n'
        yield "</attributes>\n"

    def attvalues(row: dict[str, Any], keys: dict[str, str]) -> str:
        values = (
            f'<attvalue for="{keys[name]}" value="{_text(value)}"/>' for name, value in row.items() if name in keys
        )
        return f"<attvalues>{''.join(values)}</attvalues>"

    yield "<nodes>\n"
    for row in nodes.rows:
        yield f'<node id="{row["id"]}" label="{_text(row["name"])}">{attvalues(row, node_keys)}</node>\n'
    yield "</nodes>\n<edges>\n"
    for row in edges.rows:
        own = " ".join(f'{name}="{_text(row[name])}"' for name in ("id", "source", "target", "label", "weight"))
        yield f"<edge {own}>{attvalues(row, edge_keys)}</edge>\n"
    yield "</edges>\n</graph>\n</gexf>\n"
