"""The meaning of GEXF's elements, in versions 1.1 to 1.3."""

from typing import Any, NamedTuple

from khive_desktop.formats.graphs.markup import Element, check_defaults, typed
from khive_desktop.formats.objects import Item, put
from khive_desktop.model.values import Json

_LOOKS = frozenset({"size", "position", "color", "shape", "thickness"})


class _Attribute(NamedTuple):
    title: str
    type: str = "string"
    default: str = ""


class Gexf:
    def __init__(self) -> None:
        self.nodes: list[Item] = []
        self.edges: list[Item] = []
        self.warnings: list[str] = []
        self._attvalues: dict[str, list[list[dict[str, str]]]] = {"node": [], "edge": []}

    def add(self, element: Element) -> None:
        values: Json = {name: text for name, text in element.attributes.items() if text}
        directed = True
        if element.tag == "edge":
            graph = element.enclosing("graph")
            by_default = graph.attributes.get("defaultedgetype", "undirected") if graph else "undirected"
            if not (directed := values.pop("type", by_default) == "directed"):
                values["directed"] = False
        elif group := element.enclosing("node"):
            values["pid"] = group.attributes.get("id", "")
        if looks := {child.tag: _look(child) for child in element.children if child.tag in _LOOKS}:
            put(values, "viz", looks)
        for child in element.children:
            if child.tag not in (*_LOOKS, "attvalues", "nodes", "edges"):
                put(values, child.tag, child.as_json())
        (self.edges if element.tag == "edge" else self.nodes).append(Item(element.line, values, directed))
        attvalues = [each.attributes for holder in element.named("attvalues") for each in holder.children]
        self._attvalues[element.tag].append(attvalues)

    def finish(self, root: Element) -> Json:
        """Names the attributes of the nodes and edges, and returns what is said of the graph."""
        for domain, items in (("node", self.nodes), ("edge", self.edges)):
            declared = _attributes(root, domain)
            defaults = {key: each.default for key, each in declared.items() if each.default}
            check_defaults(defaults.values(), len(items))
            for item, attvalues in zip(items, self._attvalues.pop(domain), strict=True):
                _name_values(item.values, attvalues, declared, defaults)
        about: Json = {each.tag: each.text for meta in root.named("meta") for each in meta.children if each.text}
        for graph in root.named("graph"):
            if graph.attributes.get("name"):
                put(about, "name", graph.attributes["name"])
        # The name of the program that saved the file is no fact about the graph.
        return about if about.keys() - {"creator"} else {}


def _look(element: Element) -> Any:
    look = {name: text if name == "hex" else typed(text, "double") for name, text in element.attributes.items()}
    return look["value"] if look.keys() == {"value"} else look


def _attributes(root: Element, domain: str) -> dict[str, _Attribute]:
    return {
        each.attributes.get("id", ""): _Attribute(
            each.attributes.get("title") or each.attributes.get("id", ""),
            each.attributes.get("type", "string"),
            next((default.text for default in each.named("default")), ""),
        )
        for graph in root.named("graph")
        for group in graph.named("attributes")
        if group.attributes.get("class", "node") == domain
        for each in group.named("attribute")
    }


def _name_values(
    values: Json, attvalues: list[dict[str, str]], declared: dict[str, _Attribute], defaults: dict[str, str]
) -> None:
    by_key: dict[str, list[dict[str, str]]] = {}
    for said in attvalues:
        by_key.setdefault(said.pop("for", "") or said.pop("id", ""), []).append(said)
    by_key |= {key: [{"value": default}] for key, default in defaults.items() if key not in by_key}
    for key, spells in by_key.items():
        title, declared_type, _ = declared.get(key) or _Attribute(key)
        read = [said | {"value": typed(said.get("value", "").strip(), declared_type)} for said in spells]
        # A value that changes with time is a list of its values, each with its start and end.
        value = read[0]["value"] if len(read) == 1 and len(read[0]) == 1 else read
        if value not in (None, ""):
            put(values, title, value)
