"""The meaning of GraphML's elements, as Gephi, yEd, Cytoscape, igraph, Neo4j and networkx write them."""

from typing import Any, NamedTuple

from khive_desktop.formats.cells import without_html_document
from khive_desktop.formats.graphs.markup import Element, check_defaults, typed
from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.objects import Item, put
from khive_desktop.model.values import Json

_LABELS = frozenset({"NodeLabel", "EdgeLabel", "Label", "Label.Text"})


class _Key(NamedTuple):
    name: str
    type: str = "string"
    default: str = ""


class _Drawing(NamedTuple):
    """Data that is markup, in which yEd keeps a node's text with its shape and colours."""

    label: str
    markup: Any


_Data = list[tuple[str, str | _Drawing]]


class GraphMl:
    """Data is held under its key's id until the end, because old Cytoscape declares its keys after the graph."""

    def __init__(self) -> None:
        self.nodes: list[Item] = []
        self.edges: list[Item] = []
        self.warnings: list[str] = []
        self._data: dict[str, list[_Data]] = {"node": [], "edge": []}

    def add(self, element: Element) -> None:
        values: Json = dict(element.attributes)
        graph, directed = element.enclosing("graph"), True
        if element.tag == "edge":
            by_default = graph is None or graph.attributes.get("edgedefault") != "undirected"
            if not (directed := values.pop("directed", str(by_default)).lower() in ("true", "1")):
                values["directed"] = False
        elif group := element.enclosing("node"):
            values["parent"] = group.attributes.get("id", "")
        data = _data_of(element)
        for child in element.children:
            if child.tag == "desc":
                put(values, "description", child.text)
            elif child.tag == "graph":
                data += _data_of(child)
            elif child.tag != "data":
                put(values, child.tag, child.as_json())
        (self.edges if element.tag == "edge" else self.nodes).append(Item(element.line, values, directed))
        self._data[element.tag].append(data)

    def finish(self, root: Element) -> Json:
        """Names the data of the nodes and edges, and returns that of the graph."""
        for domain, items in (("node", self.nodes), ("edge", self.edges)):
            keys = _keys(root, domain)
            defaults = [(key_id, key.default) for key_id, key in keys.items() if key.default]
            check_defaults([default for _, default in defaults], len(items))
            for item, data in zip(items, self._data.pop(domain), strict=True):
                given = {key_id for key_id, _ in data}
                _name_data(item.values, [*data, *(each for each in defaults if each[0] not in given)], keys)
                _adopt_neo4j_labels(item.values)
        about: Json = {}
        keys = _keys(root, "graph")
        for holder in (root, *root.named("graph")):
            data = _data_of(holder)
            if any(isinstance(value, _Drawing) and any(value.markup.values()) for _, value in data):
                self.warnings.append("the pictures and styles that the whole drawing shares were passed over")
            _name_data(about, [each for each in data if isinstance(each[1], str)], keys)
            for description in holder.named("desc"):
                put(about, "description", description.text)
        return about


def _data_of(element: Element) -> _Data:
    return [
        (data.attributes.get("key", ""), _drawing(data) if data.children else data.text)
        for data in element.named("data")
    ]


def _drawing(data: Element) -> _Drawing:
    labels = (each.text or each.attributes.get("Text", "") for each in data.descendants() if each.tag in _LABELS)
    markup = data.as_json()
    markup.pop("key", None)
    return _Drawing(" ".join(next(filter(None, map(without_markup, labels)), "").split()), markup)


def _keys(root: Element, domain: str) -> dict[str, _Key]:
    """Keys of other domains count too, though not their defaults: old Cytoscape declares them all for nodes."""
    keys: dict[str, _Key] = {}
    declared = [each for holder in (root, *root.named("graph")) for each in holder.named("key")]
    for element in declared:
        said = element.attributes
        key_id, is_ours = said.get("id", ""), said.get("for", "all") in (domain, "all")
        if is_ours or key_id not in keys:
            keys[key_id] = _Key(
                said.get("attr.name") or said.get("yfiles.type") or key_id,
                f"list{said['attr.list']}" if "attr.list" in said else said.get("attr.type", "string"),
                next((default.text for default in element.named("default") if is_ours), ""),
            )
    return keys


def _name_data(values: Json, data: _Data, keys: dict[str, _Key]) -> None:
    for key_id, content in data:
        key = keys.get(key_id) or _Key(key_id)
        if isinstance(content, _Drawing):
            if content.label:
                put(values, "label", content.label)
            put(values, key.name, content.markup)
        elif content and (value := typed(content, key.type)) is not None:
            is_shown = isinstance(value, str) and key.name.lower() in ("label", "description")
            put(values, key.name, without_html_document(value) if is_shown else value)


def _adopt_neo4j_labels(values: Json) -> None:
    """`:Person:Actor` is under `labels`, or under `TYPE` in an export for Gephi."""
    for name in ("labels", "TYPE"):
        if isinstance(labels := values.get(name), str) and labels.startswith(":"):
            put(values, ":LABEL", values.pop(name))
