"""What a table's header says: whether it lists nodes or edges, and which column holds what."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from khive_desktop.formats.records import ReadOptions
from khive_desktop.model.values import name_key

# Headers are compared as lower-case words. Each list is in order of preference.
_IDS = (":id", "id", "node id", "entity id", "uuid", "key", "identifier", "node")
_NAMES = ("name", "full name", "fullname", "display name", "entity name", "node name")
_GIVEN_NAMES = ("given name", "given names", "first name", "firstname", "forename")
_MIDDLE_NAMES = ("middle name", "middle names")
_FAMILY_NAMES = ("surname", "family name", "last name", "lastname")
_CAPTIONS = ("label", "title")
_KINDS = ("kind", "entity kind", "node kind", ":label", "type", "node type", "item type")
_ENTITY_TYPES = ("entity type", "subtype", "sub type")
_DESCRIPTIONS = ("description", "desc", "summary", "abstract", "abstract note", "definition", "bio")
_TAGS = ("tags", "tag", "keywords", "manual tags")
_WEIGHTS = ("weight", "edge weight")
_RELATIONS = (
    *("relation", "relationship", "rel", "predicate", ":type", "relation type", "relationship type", "rel type"),
    *("edge type", "link type", "interaction", "type", "kind", "label", "edge label"),
)

_SURE_ENDS = ((":start", ":end"), ("source", "target"), ("src", "dst"))
# These also head the columns of node lists: a term of office has a from and a to.
_LIKELY_ENDS = (
    *(("from", "to"), ("start", "end"), ("src", "dest"), ("source", "destination"), ("origin", "destination")),
    *(("subject", "object"), ("head", "tail"), ("parent", "child"), ("citing", "cited")),
)
_END_FORMS = ("{} id", "{} node id", "id {}", "{} key", "{}", "{} node", "node {}", "{} entity", "{} name", "{} label")

_NEO4J_FIELD = re.compile(r"[^:]*:(id|label|type|start(?=_id)|end(?=_id))(?:_id)?(?:\(([^()]*)\))?", re.IGNORECASE)
_NEO4J_VALUE_TYPE = re.compile(r":(string|int|long|float|double)(\[\])?$", re.IGNORECASE)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=[0-9])")


@dataclass(frozen=True, slots=True)
class NodeColumns:
    """Positions in the header. `id_is_guess` marks an id such as `team_id`, which may belong to something else."""

    id: int | None
    id_is_guess: bool
    name: tuple[int, ...]
    kind: int | None
    entity_type: int | None
    description: int | None
    tags: int | None
    properties: int | None


@dataclass(frozen=True, slots=True)
class EdgeColumns:
    """Positions in the header. A row's relation is in the first of `relations` that it fills."""

    source: int
    target: int
    relations: tuple[int, ...]
    weight: int | None
    properties: int | None


class Header:
    def __init__(self, cells: Sequence[str], options: ReadOptions) -> None:
        self.cells = cells
        self._options = options
        self._by_spelling = {name_key(cell): at for at, cell in enumerate(cells) if cell}
        ignored = {name_key(name.strip()) for name in options.ignore_columns}
        self.kept = [at for at, cell in enumerate(cells) if name_key(cell) not in ignored]
        self._words = {at: _words(cells[at]) for at in self.kept if cells[at]}
        # Without their spaces, so that PAGENAME and sourceid are found too.
        self._by_words = {words.replace(" ", ""): at for at, words in reversed(self._words.items())}

    def matched_options(self) -> frozenset[str]:
        return frozenset(name for name in self._options.named_columns if self._named([name]))

    def id_space(self, at: int | None) -> str:
        """Neo4j's ids are unique only within the group in brackets, as in `:ID(Person)`."""
        field = None if at is None else _NEO4J_FIELD.fullmatch(self.cells[at])
        return f"{field[2]}:" if field and field[2] else ""

    def holds_neo4j_labels(self, at: int | None) -> bool:
        return at is not None and self._words[at] == ":label"

    def columns(self) -> NodeColumns | EdgeColumns | None:
        """None if the header names no id, no name and no pair of ends."""
        name = self._name()
        chosen_id = self._named([self._options.id_column or ""])
        properties = self._first("properties")
        if ends := self._ends(name, has_chosen_id=bool(chosen_id)):
            return EdgeColumns(*ends, self._all(_RELATIONS), self._first(*_WEIGHTS), properties)

        # Beside page_name, page_id and page_type are about the same thing.
        subject = self._words.get(name[0], "").rpartition(" ")[0] if len(name) == 1 else ""
        ids = chosen_id or self._all((*_IDS, f"{subject} id"))
        guessed_ids = [at for at in list(self._words)[:1] if "id" in self._words[at].split()]
        key = next(iter(ids or guessed_ids), None)
        if key is None and not name:
            return None

        def spare(*choices: str) -> int | None:
            return next((at for at in self._all(choices) if at != key and at not in name), None)

        return NodeColumns(
            id=key,
            id_is_guess=bool(name and guessed_ids and not ids),
            name=name,
            kind=spare(*_KINDS, *([f"{subject} type"] if subject != "entity" else []), f"{subject} kind", "category"),
            entity_type=spare(*_ENTITY_TYPES),
            description=spare(*_DESCRIPTIONS, f"{subject} description"),
            tags=spare(*_TAGS),
            properties=spare("properties"),
        )

    def _name(self) -> tuple[int, ...]:
        given, middle, family = (self._all(part)[:1] for part in (_GIVEN_NAMES, _MIDDLE_NAMES, _FAMILY_NAMES))
        parts = given + middle + family
        qualified = tuple(
            at
            for last in ("name", *_CAPTIONS)
            for at, words in self._words.items()
            if words.split()[1:] == [last] and at not in parts
        )
        return (
            self._named(self._options.name_columns)
            or self._all(_NAMES)[:1]
            or self._all(["label"])
            or (parts if given and family else ())  # before title, which beside these is Dr or a job
            or self._all(["title"])
            or qualified[:1]
            or parts
        )

    def _ends(self, name: tuple[int, ...], *, has_chosen_id: bool) -> tuple[int, int] | None:
        if sure := self._pair(_SURE_ENDS):
            return sure
        leading = tuple(self._words)[:2]
        likely = self._pair(_LIKELY_ENDS)
        # Edges have labels too, but after their ends.
        is_named = any(self._words.get(at) != "label" or at < min(likely or [2]) for at in name)
        if likely and (not is_named or set(likely) == set(leading) or name[0] in likely):
            return likely
        if is_named or has_chosen_id:
            return None
        for at, words in self._words.items():
            *stem, mark = words.split() or [""]
            if stem and mark in ("1", "a") and (at == leading[0] or {"id", "node"} & set(stem)):
                other = self._first("".join(stem) + ("2" if mark == "1" else "b"))
                if other is not None:
                    return at, other
        ids = [at for at in leading if "id" in self._words[at].split() and self._words[at] not in _IDS]
        return (ids[0], ids[1]) if len(ids) == 2 else None

    def _pair(self, pairs: Iterable[tuple[str, str]]) -> tuple[int, int] | None:
        for pair in pairs:
            for form in _END_FORMS:
                if len(found := self._all(map(form.format, pair))) == 2:
                    return found[0], found[1]
        return None

    def _named(self, names: Iterable[str]) -> tuple[int, ...]:
        return _positions(self._by_spelling, (name_key(name.strip()) for name in names))

    def _all(self, choices: Iterable[str]) -> tuple[int, ...]:
        return _positions(self._by_words, (choice.replace(" ", "") for choice in choices))

    def _first(self, *choices: str) -> int | None:
        return next(iter(self._all(choices)), None)


def known_positions(columns: NodeColumns | EdgeColumns) -> set[int]:
    if isinstance(columns, EdgeColumns):
        found = {columns.source, columns.target, *columns.relations, columns.weight}
    else:
        found = {columns.id, *columns.name, columns.kind, columns.entity_type, columns.description, columns.tags}
    return {at for at in (*found, columns.properties) if at is not None}


def _positions(index: dict[str, int], keys: Iterable[str]) -> tuple[int, ...]:
    return tuple(index[key] for key in keys if key in index)


def _words(header: str) -> str:
    """`pageName` and `Page_Name` give "page name"; Neo4j's `movieId:ID(Movie)` gives ":id"."""
    if len(header) > 100:
        return ""
    if field := _NEO4J_FIELD.fullmatch(header):
        return ":" + field[1].lower()
    return " ".join(filter(None, _WORD_BREAK.split(_NEO4J_VALUE_TYPE.sub("", header)))).casefold()
