"""What a table's header says: whether it lists nodes or edges, and which column holds what."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from khive_desktop.formats.records import Listed, ReadOptions, Role
from khive_desktop.model.values import name_key, normalized

# Headers are compared as lower-case words. Each list is in order of preference.
_IDS = (":id", "id", "node id", "entity id", "uuid", "key", "identifier", "node")
_NAMES = ("name", "full name", "fullname", "display name", "entity name", "node name")
# Beside a given name these are the family name, and beside a family name the given one.
_BARE_NAMES = ("name", "nom", "naam", "nome", "nombre", "namn", "navn", "nimi", "имя")
_GIVEN_NAMES = (
    *("given name", "given names", "first name", "first names", "forename", "forenames", "christian name", "fname"),
    *(
        "vorname",
        "vornamen",
        "prénom",
        "prénoms",
        "prenom",
        "voornaam",
        "voornamen",
        "nombres",
        "primeiro nome",
        "förnamn",
    ),
    *("fornavn", "etunimi", "imię", "jméno", "keresztnév", "prenume"),
)
_MIDDLE_NAMES = ("middle name", "middle names", "middle initial", "tussenvoegsel", "tussenvoegsels", "отчество")
_FAMILY_NAMES = (
    *("surname", "family name", "last name", "lname", "nachname", "familienname", "zuname", "nom de famille"),
    *("achternaam", "apellido", "apellidos", "primer apellido", "cognome", "sobrenome", "apelido", "efternamn"),
    *("etternavn", "efternavn", "sukunimi", "nazwisko", "příjmení", "vezetéknév", "nume", "фамилия"),
)
_CAPTIONS = ("label", "title")
_KINDS = ("kind", "entity kind", "node kind", ":label", "type", "node type", "item type", "label v")
_ENTITY_TYPES = ("entity type", "subtype", "sub type")
_DESCRIPTIONS = ("description", "desc", "summary", "abstract", "abstract note", "definition", "bio", "text")
_TAGS = ("tags", "tag", "keywords", "manual tags")
_ALIASES = ("aliases", "alias", "also known as")
_WEIGHTS = ("weight", "edge weight")
_RELATIONS = (
    *("relation", "relationship", "rel", "predicate", ":type", "relation type", "relationship type", "rel type"),
    *("edge type", "link type", "interaction", "type", "kind", "label", "edge label", "label e"),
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


_NODE_ROLES: tuple[Role, ...] = ("id", "name", "kind", "own_kind", "entity_type", "description", "tags", "aliases")
_EDGE_ROLES: tuple[Role, ...] = ("source", "target", "relation", "own_relation", "weight")


@dataclass(frozen=True, slots=True)
class NodeColumns:
    """Positions in the header. `id_is_guess` marks an id such as `team_id`, which may belong to something else."""

    id: int | None
    id_is_guess: bool
    name: tuple[int, ...]
    #: The one of `name` that may hold the whole name already, as `Name` may beside `First name`.
    whole_name: int | None
    kind: int | None
    own_kind: int | None
    entity_type: int | None
    description: int | None
    tags: int | None
    aliases: int | None
    properties: int | None


@dataclass(frozen=True, slots=True)
class EdgeColumns:
    """Positions in the header. A row's relation is in the first of `relations` that it fills."""

    source: int
    target: int
    relations: tuple[int, ...]
    weight: int | None
    properties: int | None
    own_relation: int | None = None


class Header:
    """A column to which the options give a role has that role, and the rest are guessed.

    `lists` is for formats that say what their records are. The keys of a record are not `ordered`, as columns are.
    """

    def __init__(
        self, cells: Sequence[str], options: ReadOptions, lists: Listed | None = None, *, ordered: bool = True
    ) -> None:
        self.cells = cells
        self.names = [cell or f"column {at + 1}" for at, cell in enumerate(cells)]
        self._options, self._lists, self.is_ordered = options, lists, ordered
        self._by_spelling: dict[str, list[int]] = {}
        for at, name in enumerate(self.names):
            self._by_spelling.setdefault(name_key(name), []).append(at)
        chosen: list[tuple[str, Role]] = [(name, "name") for name in options.name_columns]
        chosen += [(options.id_column or "", "id"), *options.roles.items()]
        self._chosen = [(at, role) for name, role in chosen for at in self._named(name)]
        ignored = {*self._given("ignore"), *(at for name in options.ignore_columns for at in self._named(name))}
        self.kept = [at for at in range(len(cells)) if at not in ignored]
        spoken_for = {at for name in options.roles for at in self._named(name)}
        self._words = {at: _words(cells[at]) for at in self.kept if cells[at] and at not in spoken_for}
        # Without their spaces, so that PAGENAME and sourceid are found too.
        self._by_words = {words.replace(" ", ""): at for at, words in reversed(self._words.items())}

    def matched_options(self) -> frozenset[str]:
        return frozenset(name for name in self._options.named_columns if self._named(name))

    def id_space(self, at: int | None) -> str:
        """Neo4j's ids are unique only within the group in brackets, as in `:ID(Person)`."""
        field = None if at is None else _NEO4J_FIELD.fullmatch(self.cells[at])
        return f"{field[2]}:" if field and field[2] else ""

    def holds_neo4j_labels(self, at: int | None) -> bool:
        return at is not None and _words(self.cells[at]) == ":label"

    def may_hold_directions(self, at: int) -> bool:
        return self._words.get(at) in ("type", "edge type")

    def roles(self, columns: NodeColumns | EdgeColumns | None) -> tuple[Role, ...]:
        """What becomes of each column. Without `columns`, what has been chosen so far."""
        found = dict(self._chosen) if columns is None else _roles_by_position(columns)
        kept = set(self.kept)
        return tuple(found.get(at, "property" if at in kept else "ignore") for at in range(len(self.cells)))

    def columns(self) -> NodeColumns | EdgeColumns | None:
        """None if the header names no id, no name and no pair of ends."""
        name = self._given("name") or self._name()
        ends = None if self._lists == "entities" else self._ends(name)
        sources, targets = self._given("source"), self._given("target")
        if self._lists != "entities" and (sources or targets):
            sources, targets = sources or self._lone_end(0), targets or self._lone_end(1)
            if not (sources and targets):
                return None
            ends = sources[-1], targets[-1]
        if ends is None:
            return None if self._lists == "edges" else self._node_columns(name)
        relations = self._given("relation") or tuple(at for at in self._all(_RELATIONS) if at not in ends)
        weight, properties = self._one("weight", _WEIGHTS, ends), self._one("properties", ["properties"], ends)
        return EdgeColumns(*ends, relations, weight, properties, self._one("own_relation", ["own relation"], ends))

    def _node_columns(self, name: tuple[int, ...]) -> NodeColumns | None:
        # Beside page_name, page_id and page_type are about the same thing.
        subject = _words(self.cells[name[0]]).rpartition(" ")[0] if len(name) == 1 else ""
        ids = self._given("id")[-1:] or self._all((*_IDS, f"{subject} id"))
        guessed_ids = [at for at in self._leading(1) if "id" in self._words[at].split()]
        key = next(iter(ids or guessed_ids), None)
        if key is None and not name:
            return None
        taken = (key, *name)
        kinds = (*_KINDS, *([f"{subject} type"] if subject != "entity" else []), f"{subject} kind", "category")
        kind = self._one("kind", kinds, taken)
        if kind is None and not self.is_ordered:
            # As the MCP memory server has it: records with an entityType and no kind.
            kind = self._one("kind", ["entity type"], taken)
        return NodeColumns(
            id=key,
            id_is_guess=bool(name and guessed_ids and not ids),
            name=name,
            whole_name=self._whole_name(name),
            kind=kind,
            own_kind=self._one("own_kind", ["own kind"], (*taken, kind)),
            entity_type=self._one("entity_type", _ENTITY_TYPES, (*taken, kind)),
            description=self._one("description", (*_DESCRIPTIONS, f"{subject} description"), taken),
            tags=self._one("tags", _TAGS, taken),
            aliases=self._one("aliases", _ALIASES, taken),
            properties=self._one("properties", ["properties"], taken),
        )

    def _whole_name(self, name: tuple[int, ...]) -> int | None:
        is_guessed = len(name) > 1 and not self._given("name")
        return next((at for at in self._all(_BARE_NAMES) if at in name), None) if is_guessed else None

    def _person_name(self) -> tuple[int, ...]:
        """The columns of a given, perhaps a middle, and a family name, as far as the header has them."""
        given, middle, family = (self._all(part)[:1] for part in (_GIVEN_NAMES, _MIDDLE_NAMES, _FAMILY_NAMES))
        if not (given or family):
            return next(filter(_is_pair, map(self._all, (("first", "last"), ("given", "family")))), middle)
        bare = self._all(_BARE_NAMES)[:1]
        return (given or bare) + middle + (family or bare) + self._all(["segundo apellido"])

    def _name(self) -> tuple[int, ...]:
        parts = self._person_name()
        is_joined = len(set(parts) - set(self._all(_MIDDLE_NAMES))) > 1
        qualified = tuple(
            at
            for last in ("name", *_CAPTIONS)
            for at, words in self._words.items()
            if words.split()[1:] == [last] and at not in parts
        )
        return (
            tuple(at for at in self._all(_NAMES) if at not in parts)[:1]
            or self._all(["label"])
            or (parts if is_joined else ())  # before title, which beside these is Dr or a job
            or self._all(["title"])
            or qualified[:1]
            or parts
            or self._all(_BARE_NAMES)[:1]
        )

    def _ends(self, name: tuple[int, ...]) -> tuple[int, int] | None:
        if sure := self._pair(_SURE_ENDS):
            return sure
        leading = self._leading(2)
        likely = self._pair(_LIKELY_ENDS)
        # Edges have labels too, but after their ends.
        is_named = self._lists != "edges" and any(
            self._words.get(at) != "label" or (self.is_ordered and at < min(likely or [2])) for at in name
        )
        if likely and (not is_named or set(likely) == set(leading) or name[0] in likely):
            return likely
        if is_named or self._given("id"):
            return None
        for at, words in self._words.items():
            *stem, mark = words.split() or [""]
            if stem and mark in ("1", "a") and (at in leading[:1] or {"id", "node"} & set(stem)):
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

    def _lone_end(self, side: int) -> tuple[int, ...]:
        """The usual column for one end, when the user has chosen the other."""
        return self._all(form.format(pair[side]) for pair in (*_SURE_ENDS, *_LIKELY_ENDS) for form in _END_FORMS)[:1]

    def _leading(self, count: int) -> tuple[int, ...]:
        """The first columns. Keys have no order, so there it is the ids, if there are just so many."""
        if self.is_ordered:
            return tuple(self._words)[:count]
        ids = tuple(at for at, words in self._words.items() if "id" in words.split())
        return ids if len(ids) == count else ()

    def _named(self, name: str) -> list[int]:
        return self._by_spelling.get(name_key(name.strip()), [])

    def _given(self, role: Role) -> tuple[int, ...]:
        return tuple(dict.fromkeys(at for at, chosen in self._chosen if chosen == role))

    def _one(self, role: Role, choices: Iterable[str], taken: Sequence[int | None]) -> int | None:
        return next((at for at in self._given(role)[::-1] or self._all(choices) if at not in taken), None)

    def _all(self, choices: Iterable[str]) -> tuple[int, ...]:
        keys = (choice.replace(" ", "") for choice in choices)
        return tuple(self._by_words[key] for key in keys if key in self._by_words)

    def _first(self, *choices: str) -> int | None:
        return next(iter(self._all(choices)), None)


def _is_pair(positions: tuple[int, ...]) -> bool:
    return len(positions) == 2


def _roles_by_position(columns: NodeColumns | EdgeColumns) -> dict[int, Role]:
    roles: dict[int, Role] = {}
    for role in (*(_EDGE_ROLES if isinstance(columns, EdgeColumns) else _NODE_ROLES), "properties"):
        held = getattr(columns, "relations" if role == "relation" else role)
        roles |= {at: role for at in (held if isinstance(held, tuple) else [held]) if at is not None}
    return roles


def known_positions(columns: NodeColumns | EdgeColumns) -> set[int]:
    return set(_roles_by_position(columns))


@lru_cache(maxsize=4096)
def _words(header: str) -> str:
    """`pageName` and `Page_Name` give "page name"; Neo4j's `movieId:ID(Movie)` gives ":id"."""
    if len(header) > 100:
        return ""
    if field := _NEO4J_FIELD.fullmatch(header):
        return ":" + field[1].lower()
    return " ".join(filter(None, _WORD_BREAK.split(_NEO4J_VALUE_TYPE.sub("", normalized(header))))).casefold()
