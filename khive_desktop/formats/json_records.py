"""Reads JSON and NDJSON records: plain lists, node-link documents, CSL-JSON, and Neo4j's and the memory server's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from khive_desktop.formats.cells import distinct
from khive_desktop.formats.json_text import Located, parse_line, parse_values
from khive_desktop.formats.objects import Item, check_storable, put, read_items
from khive_desktop.formats.records import FileRows, Listed, Problem, ReadOptions
from khive_desktop.formats.references import csl
from khive_desktop.formats.suffixes import LINES, format_suffix
from khive_desktop.formats.text import naming, with_plain_line_ends
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import Json

_LISTS: dict[str, Listed] = {
    **dict.fromkeys(("nodes", "vertices", "entities"), "entities"),
    **dict.fromkeys(("edges", "links", "relations", "relationships"), "edges"),
}
# The values of `type` that say which list a record belongs to, and so are not its kind.
_RECORD_TYPES: dict[str, Listed] = {
    **dict.fromkeys(("node", "entity"), "entities"),
    **dict.fromkeys(("edge", "relation", "relationship"), "edges"),
}
_GRAPH_HOLDERS = ("elements", "graph", "data")
_FIELD_HOLDERS = ("data", "attributes", "properties")
_MEMORY_FIELDS = frozenset({"name", "entityType", "observations"})

_Lines = list[tuple[int, Any]]


def read_json_records(path: Path, text: str, encoding: str, options: ReadOptions) -> list[FileRows]:
    with naming(path):
        text = with_plain_line_ends(text)
        problems: list[Problem] = []
        about: Json = {}
        if _has_a_record_a_line(text, format_suffix(path) in LINES):
            lists = {"": list(_parsed_lines(path, text, problems))}
        else:
            lists, about = _lists_of(parse_values(text))
        directed = about.pop("directed", True) is not False
        about = {name: value for name, value in about.items() if value not in (None, "", {}) and name != "multigraph"}
        check_storable(about)
        items = {title: list(_objects(path, each, _LISTS.get(title), problems)) for title, each in lists.items()}
        if not any(items.values()) and problems:
            raise InvalidInput(f"there are no records; on line {problems[0].line}, {problems[0].reason}")
        found = [
            sheet for title, each in items.items() for sheet in _read_list(path, title, each, directed, items, options)
        ]
    found[0].about = about
    found[0].problems += problems
    for sheet in found:
        sheet.encoding = encoding
    return found


def _has_a_record_a_line(text: str, is_named_so: bool) -> bool:
    """Whatever its name: the memory server's file used to be `memory.json`."""
    first, _, rest = text.strip().partition("\n")
    first = first.rstrip()
    if first.startswith("{") and first.endswith("}") and rest:
        return rest.lstrip().startswith("{") or is_named_so
    return is_named_so and bool(rest) and first != "{" and not first.startswith("[")


def _parsed_lines(path: Path, text: str, problems: list[Problem]) -> Iterator[tuple[int, Any]]:
    for line, content in enumerate(text.split("\n"), 1):
        if content := content.strip().removeprefix("\ufeff").removesuffix(","):
            try:
                yield line, parse_line(content)
            except InvalidInput as error:
                problems.append(Problem(str(path), line, error.reason, "entities"))


def _lists_of(values: Located) -> tuple[dict[str, _Lines], Json]:
    """The document's lists of records by their names, and what else it holds."""
    if not values:
        raise InvalidInput("the file is empty")
    document = values[0]
    if len(values) == 1 and isinstance(document, Located):
        return {"": _numbered(document)}, {}
    if len(values) > 1 or not isinstance(document, dict):
        return {"": _numbered(values)}, {}
    for name in _GRAPH_HOLDERS:
        if isinstance(inner := document.get(name), dict) and inner.keys() & _LISTS and not document.keys() & _LISTS:
            document = {key: value for key, value in document.items() if key != name} | inner
    is_record = bool({key.lower() for key in document} & {"id", "name", "title", "source"})
    names = [name for name in document if name in _LISTS and _holds_records(document[name], or_none=True)]
    if not names and not is_record:
        names = [name for name, value in document.items() if isinstance(value, list) and _holds_records(value)]
        if not names and _holds_records(document):
            return {"": _numbered(document)}, {}
    if not names:
        return {"": _numbered(values)}, {}
    return {name: _numbered(document[name]) for name in names}, {k: v for k, v in document.items() if k not in names}


def _holds_records(value: Any, *, or_none: bool = False) -> bool:
    if isinstance(value, dict):
        return bool(value) and all(isinstance(each, dict) for each in value.values())
    return isinstance(value, Located) and (any(isinstance(each, dict) for each in value) or (or_none and not value))


def _numbered(records: Located | Json) -> _Lines:
    """Records that are held under their ids have their position for a line."""
    if isinstance(records, dict):
        return [(place, {"id": key} | record) for place, (key, record) in enumerate(records.items(), 1)]
    return list(zip(records.lines, records, strict=True))


def _objects(path: Path, records: _Lines, of: Listed | None, problems: list[Problem]) -> Iterator[Item]:
    for line, record in records:
        if isinstance(record, dict):
            yield Item(line, {name: value for name, value in record.items() if value is not None and value != ""})
        else:
            problems.append(Problem(str(path), line, "the record is not a JSON object", of or "entities"))


def _read_list(
    path: Path, title: str, items: list[Item], directed: bool, lists: dict[str, list[Item]], options: ReadOptions
) -> list[FileRows]:
    if title not in _LISTS and csl.is_csl([item.values for item in items]):
        return csl.read_csl(path, items, options)
    sheets: dict[tuple[str, Listed | None], list[Item]] = {}
    for line, values, _ in items:
        said = _RECORD_TYPES.get(word.strip().lower()) if isinstance(word := values.get("type"), str) else None
        if said:
            del values["type"]
        of = _LISTS.get(title) or said
        _flatten(values, of)
        if of == "edges" and not directed:
            values.setdefault("directed", False)
        sheets.setdefault((title or said or "", of), []).append(Item(line, values, values.get("directed") is not False))
    if _LISTS.get(title) == "entities" and _ends_are_positions(lists):
        for place, item in enumerate(sheets.get((title, "entities"), ())):
            item.values["id"] = place
    found = [_read_sheet(FileRows(path, title=name), each, of, options) for (name, of), each in sheets.items()]
    return found or [FileRows(path, title=title)]


def _flatten(values: Json, of: Listed | None) -> None:
    """Cytoscape, graphology and Neo4j put a record's fields one level down, and Neo4j an edge's ends too."""
    labels = values.get("labels") if "properties" in values or of == "entities" else None
    if isinstance(labels, list) and all(isinstance(label, str) for label in labels):
        values[":LABEL"] = ";".join(values.pop("labels"))
    if of == "edges":
        for end, name in (("source", "start"), ("target", "end"), ("source", "source"), ("target", "target")):
            if isinstance(node := values.get(name), dict) and "id" in node and (name == end or end not in values):
                del values[name]
                values[end] = node["id"]
                if name != end and "label" in values:
                    values[":TYPE"] = values.pop("label")
    if not {key.lower() for key in values} & {"name", "title", "relation"}:
        for name in _FIELD_HOLDERS:
            if isinstance(values.get(name), dict):
                for key, value in values.pop(name).items():
                    if value is not None:
                        put(values, key, value)


def _ends_are_positions(lists: dict[str, list[Item]]) -> bool:
    """As in D3's examples, where nodes have no ids."""
    nodes, edges = (
        [item.values for name in lists if _LISTS.get(name) == of for item in lists[name]]
        for of in ("entities", "edges")
    )
    has_ids = any(node.keys() & {"id", "key"} for node in nodes)
    return bool(edges) and not has_ids and all(isinstance(edge.get("source"), int) for edge in edges)


def _read_sheet(found: FileRows, items: list[Item], of: Listed | None, options: ReadOptions) -> FileRows:
    is_memory = of != "edges" and any(item.values.keys() >= _MEMORY_FIELDS for item in items)
    read_items(found, items, options, of)
    for node in found.nodes if is_memory else ():
        # The memory server knows an entity by its exact name.
        if node.key is None:
            node.key, node.key_is_id = node.name, False
        said = node.properties.get("observations")
        if isinstance(said, list) and all(isinstance(each, str) for each in said):
            node.observations = distinct(node.properties.pop("observations"))
    return found
