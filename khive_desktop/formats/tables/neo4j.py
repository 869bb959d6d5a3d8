"""Reads the one table into which Neo4j exports a whole graph: a row is a node or, if it has ends, an edge."""

from dataclasses import replace

from khive_desktop.formats.cells import Cells
from khive_desktop.formats.objects import Item, put, read_items
from khive_desktop.formats.records import FileRows
from khive_desktop.formats.table import Table
from khive_desktop.formats.tables.lists import read_rows

_OWN = {"_id": ":ID", "_labels": ":LABEL", "_start": ":START_ID", "_end": ":END_ID", "_type": ":TYPE"}
_ENDS = (":START_ID", ":END_ID")


def read_neo4j_table(found: FileRows, table: Table) -> list[FileRows] | None:
    names = [_plain(name) for name in table.header.names]
    if not {":ID", *_ENDS} <= set(names):
        return None

    def build(line: int, cells: Cells) -> Item:
        item = Item(line, {})
        for name, cell in zip(names, cells, strict=False):
            if cell:
                put(item.values, name, cell)
        return item

    nodes = replace(found, title=f"{found.title} nodes".lstrip())
    edges = FileRows(found.path, title=f"{found.title} edges".lstrip(), encoding=found.encoding)
    items = list(read_rows(nodes, table, build, "entities"))
    # Films have a title where people have a name, so each row is read by the cells that it fills.
    node_items = [item for item in items if not item.values.keys() & _ENDS]
    edge_items = [item for item in items if item.values.keys() & _ENDS]
    read_items(nodes, node_items, table.options, "entities", {":ID": "id"})
    read_items(edges, edge_items, table.options, "edges", {":START_ID": "source", ":END_ID": "target"})
    return [nodes, edges]


def _plain(name: str) -> str:
    """With `useTypes`, a header also gives its column's type, as in `_id:id` and `born:long`."""
    stem, _, declared = name.partition(":")
    if own := _OWN.get(stem.lower()):
        return own
    return stem if stem and declared in ("string", "int", "long", "float", "double", "boolean") else name
