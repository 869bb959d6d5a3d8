"""Writes GraphML and GEXF."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from khive_desktop.formats.archive import Archive
from khive_desktop.formats.flat import Flat, flat_edges, flat_nodes
from khive_desktop.formats.saving import Written, save_files
from khive_desktop.model.measures import LOOKS
from khive_desktop.model.values import Json

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_KNOWN_BY_ID = ("weight", "x", "y", "size", "r", "g", "b")
_SPECIAL = re.compile('[&<>"\x00-\x1f\ufffe\uffff]')
# A parser would turn bare tabs and line ends into spaces. Other control characters cannot be in XML at all.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def write_graphml(path: Path, archive: Archive, progress: Written | None = None) -> None:
    added = dict(archive.added)
    # Gephi knows a node's looks in GraphML by the names x, y, size, r, g and b.
    if colours := added.pop("colour", None):
        channels = {id_: _channels(colour) for id_, colour in colours.items() if colour}
        added |= {name: {id_: each[name] for id_, each in channels.items()} for name in "rgb"}
    lines = _graphml(flat_nodes(archive.entities, added), flat_edges(archive.edges), _direction(archive))
    save_files({path: map(str.encode, lines)}, progress)


def write_gexf(path: Path, archive: Archive, progress: Written | None = None) -> None:
    looks = {name: cells for name, cells in archive.added.items() if name in LOOKS}
    nodes = flat_nodes(archive.entities, {name: cells for name, cells in archive.added.items() if name not in looks})
    save_files({path: map(str.encode, _gexf(nodes, flat_edges(archive.edges), _direction(archive), looks))}, progress)


def _direction(archive: Archive) -> str:
    return "directed" if archive.is_directed else "undirected"


def _channels(colour: str) -> dict[str, int]:
    return dict(zip("rgb", bytes.fromhex(colour[1:]), strict=True))


def _viz(looks: dict[str, Json], id_: str) -> Iterator[str]:
    x, y, size, colour = (looks[name].get(id_) if name in looks else None for name in LOOKS)
    if colour:
        yield '<viz:color r="{r}" g="{g}" b="{b}"/>'.format(**_channels(colour))
    if x is not None and y is not None:
        yield f'<viz:position x="{x}" y="{y}" z="0.0"/>'
    if size is not None:
        yield f'<viz:size value="{size}"/>'


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    return _SPECIAL.sub(lambda found: _ESCAPES.get(found[0], "\ufffd"), value)


def _numbered(table: Flat, prefix: str, without: tuple[str, ...]) -> dict[str, str]:
    """An id for each column that is not an attribute of the element itself. Gephi knows some by their ids."""
    names = (name for name in table.columns if name not in without)
    return {name: name if name in _KNOWN_BY_ID else f"{prefix}{number}" for number, name in enumerate(names)}


def _graphml(nodes: Flat, edges: Flat, direction: str) -> Iterator[str]:
    node_keys, edge_keys = _numbered(nodes, "n", ("id",)), _numbered(edges, "e", ("id", "source", "target"))
    yield _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    # Gephi shows a node's label, and Cytoscape and igraph its name.
    yield '<key id="label" for="node" attr.name="label" attr.type="string"/>\n'
    for domain, table, keys in (("node", nodes, node_keys), ("edge", edges, edge_keys)):
        for name, key in keys.items():
            yield f'<key id="{key}" for="{domain}" attr.name="{_text(name)}" attr.type="{table.columns[name]}"/>\n'

    def data(row: dict[str, Any], keys: dict[str, str]) -> str:
        return "".join(f'<data key="{keys[name]}">{_text(value)}</data>' for name, value in row.items() if name in keys)

    yield f'<graph edgedefault="{direction}">\n'
    for row in nodes.rows:
        yield f'<node id="{row["id"]}"><data key="label">{_text(row["name"])}</data>{data(row, node_keys)}</node>\n'
    for row in edges.rows:
        own = " ".join(f'{name}="{row[name]}"' for name in ("id", "source", "target"))
        yield f"<edge {own}>{data(row, edge_keys)}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _gexf(nodes: Flat, edges: Flat, direction: str, looks: dict[str, Json]) -> Iterator[str]:
    node_keys = _numbered(nodes, "n", ("id",))
    edge_keys = _numbered(edges, "e", ("id", "source", "target", "label", "weight"))
    # Version 1.2 is the one that both Gephi and networkx read by default.
    viz = ' xmlns:viz="http://www.gexf.net/1.2draft/viz"' if looks else ""
    yield _DECLARATION + f'<gexf xmlns="http://www.gexf.net/1.2draft"{viz} version="1.2">\n'
    yield f'<meta><creator>khive desktop</creator></meta>\n<graph defaultedgetype="{direction}" mode="static">\n'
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
        inside = attvalues(row, node_keys) + "".join(_viz(looks, row["id"]) if looks else ())
        yield f'<node id="{row["id"]}" label="{_text(row["name"])}">{inside}</node>\n'
    yield "</nodes>\n<edges>\n"
    for row in edges.rows:
        own = " ".join(f'{name}="{_text(row[name])}"' for name in ("id", "source", "target", "label", "weight"))
        yield f"<edge {own}>{attvalues(row, edge_keys)}</edge>\n"
    yield "</edges>\n</graph>\n</gexf>\n"
