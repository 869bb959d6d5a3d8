"""The reviewer's version of a changeset: parts unticked, entities swapped for stored ones, fields retyped."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from khive_desktop.gui.api.proposals import unwrapped
from khive_desktop.gui.state.words import list_text, typed_list, typed_value, value_text
from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.own_words import Sort, Vocabulary, Word, word_key
from khive_desktop.model.records import Endpoint, Entity
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.values import Json

#: A part of a subgraph: the list that it is in, and its place there.
Part = tuple[str, int]
Path = tuple[str | int, ...]

LISTS = ("entities", "edges", "notes")
_RETYPED = {
    "entity": ("name", "kind", "description", "tags"),
    "note": ("name", "content"),
    "edge": ("source", "target", "relation", "weight"),
}
_TITLES = {"source": "From", "target": "To", "to": "Kind"}


class Field(NamedTuple):
    """`place` is the path of the entity, edge or note that has it."""

    place: Path
    path: Path
    title: str
    text: str


def _title(path: Path) -> str:
    name = str(path[-1])
    return f"Property “{name}”" if "properties" in path[:-1] else _TITLES.get(name, name.capitalize())


def _at(value: Any, path: Path) -> Any:
    for step in path:
        value = value.get(step) if isinstance(value, dict) else value[step]
    return value


@dataclass
class Draft:
    """`original` is the agent's changeset, and `changeset()` gives it with the edits."""

    original: Json
    unticked: set[Part] = field(default_factory=set)
    swaps: dict[Part, Entity] = field(default_factory=dict)
    retyped: dict[Path, str] = field(default_factory=dict)
    #: The kinds and relations that the reviewer has typed, and that the store does not have.
    coined: list[tuple[Sort, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.original = unwrapped(self.original)

    @property
    def is_edited(self) -> bool:
        return bool(self.unticked or self.swaps or self.retyped or self.coined)

    @property
    def parts(self) -> dict[Part, Json]:
        if self.original["kind"] != "add_subgraph":
            return {}
        return {(name, at): each for name in LISTS for at, each in enumerate(self.original.get(name) or ())}

    @property
    def left_out(self) -> set[Part]:
        """With what hangs on an unticked part: its edges, and the notes that are about nothing else."""
        parts = self.parts
        out = set(self.unticked)
        gone = {parts[part].get("ref") for part in out}
        stand_ins = self._stand_ins()
        for name in ("edges", "notes", "edges"):
            for part, each in parts.items():
                if part[0] != name:
                    continue
                if name == "edges":
                    source, target = (stand_ins.get(each[end], each[end]) for end in ("source", "target"))
                    has_collapsed = source == target and each["source"] != each["target"]
                    is_loose = has_collapsed or not gone.isdisjoint((each["source"], each["target"]))
                else:
                    is_loose = bool(each.get("annotates")) and gone.issuperset(each["annotates"])
                if is_loose:
                    out.add(part)
                    gone.add(each.get("ref"))
        return out

    @property
    def new_entities(self) -> list[Part]:
        """The parts that the entities of `changeset` come from."""
        settled = self.left_out | self.swaps.keys()
        return [part for part in self.parts if part[0] == "entities" and part not in settled]

    def tick(self, part: Part, ticked: bool) -> None:
        self.unticked = self.unticked - {part} if ticked else self.unticked | {part}

    def fields(self) -> list[Field]:
        """What can be retyped, with its text as it stands."""
        out = self.left_out | self.swaps.keys()
        found = []
        places: dict[Path, tuple[str, ...]] = {
            part: _RETYPED[{"entities": "entity", "notes": "note", "edges": "edge"}[part[0]]]
            for part in self.parts
            if part not in out
        }
        kind = self.original["kind"]
        if kind in ("add_entity", "add_note"):
            places[kind[4:],] = _RETYPED[kind[4:]]
        elif kind == "add_edge":
            places[()] = _RETYPED["edge"]
        elif kind in ("define_kind", "define_relation"):
            places[()] = ("name", "base", "inverse") if kind == "define_relation" else ("name", "base")
        elif kind == "change_kind":
            places[()] = ("to",)
        elif kind == "update_entity":
            places["patch",] = tuple(name for name in _RETYPED["entity"] if name in self.original["patch"])
        for place, names in places.items():
            holder = _at(self.original, place)
            keys = holder["properties"] if isinstance(holder.get("properties"), dict) else ()
            paths = [(*place, name) for name in names] + [(*place, "properties", key) for key in keys]
            found += [Field(place, path, _title(path), self.retyped.get(path, self.text_at(path))) for path in paths]
        return found

    def with_new_words(self, ontology: Ontology, words: Vocabulary) -> Vocabulary:
        """The store's words, and those that the changeset brings."""
        new = [
            *(
                Word(0, "kind", each["name"], each.get("base") or [*ontology.kinds_behind(each["name"]), "concept"][0])
                for each in self.original.get("new_kinds") or ()
            ),
            *(
                Word(0, "relation", each["name"], each.get("base") or PLAIN_LINK, each.get("inverse"))
                for each in self.original.get("new_relations") or ()
            ),
        ]
        return Vocabulary([*words.words, *(word for word in new if not words.holder(word.sort, word.name))])

    def ends(
        self, ontology: Ontology, words: Vocabulary, stored: Mapping[str, Endpoint], kinds: Mapping[Path, str]
    ) -> dict[str, End]:
        """What each id and ref stands for, given the `kinds` that have been chosen for the new entities."""
        ends = {record_id: End.of(record) for record_id, record in stored.items()}
        for part, each in self.parts.items():
            if part in self.swaps:
                end = End.of(self.swaps[part])
            elif part[0] == "entities":
                word = kinds.get((*part, "kind"), each["kind"])
                own = words.kind(word)
                kind, implied = ontology.find_entity_kind(word) or (own.base if own else "concept", None)
                end = End("entity", kind, each.get("entity_type") or implied)
            else:
                end = End("note", each["kind"]) if part[0] == "notes" else End("edge")
            ends[each.get("ref") or ""] = end
        return ends

    def text_at(self, path: Path) -> str:
        value = _at(self.original, path)
        return "" if value is None else list_text(value) if self._is(path, "tags") else value_text(value)

    def changeset(self) -> Json:
        edited = deepcopy(self.original)
        for path, text in self.retyped.items():
            _at(edited, path[:-1])[path[-1]] = self._parsed(path, text)
        parts = self.parts
        out = self.left_out
        stand_ins = self._stand_ins()
        gone = {parts[part].get("ref") for part in out}
        for name in LISTS if parts else ():
            listed = enumerate(edited.get(name) or ())
            edited[name] = [each for at, each in listed if (name, at) not in out and (name, at) not in self.swaps]
        for edge in edited["edges"] if parts else ():
            edge.update({end: stand_ins.get(edge[end], edge[end]) for end in ("source", "target")})
        for note in edited["notes"] if parts else ():
            note["annotates"] = [stand_ins.get(end, end) for end in note.get("annotates") or () if end not in gone]
        if self.is_edited:
            self._keep_words_in_use(edited)
        return edited

    def _keep_words_in_use(self, edited: Json) -> None:
        """A new word is defined only if something that is left still uses it."""
        holders = [edited, edited.get("entity") or {}, *(edited.get("entities") or ()), *(edited.get("edges") or ())]
        holders.append({"kind": edited.get("to")})
        for sort in ("kind", "relation"):
            used = {word_key(each[sort]) for each in holders if each.get(sort)}
            new = [
                *(edited.pop(f"new_{sort}s", None) or ()),
                *({"name": name} for of, name in self.coined if of == sort),
            ]
            if kept := [each for each in new if used & {word_key(each["name"]), word_key(each.get("inverse") or "")}]:
                edited[f"new_{sort}s"] = kept

    def _stand_ins(self) -> dict[str, str]:
        refs = ((self.original[name][at].get("ref"), entity) for (name, at), entity in self.swaps.items())
        return {ref: entity.id for ref, entity in refs if ref}

    @staticmethod
    def _is(path: Path, name: str) -> bool:
        return path[-1] == name and "properties" not in path[:-1]

    def _parsed(self, path: Path, text: str) -> Any:
        if "properties" in path[:-1]:
            return typed_value(text, _at(self.original, path))
        if self._is(path, "tags"):
            return typed_list(text)
        return typed_value(text.strip() or "1") if self._is(path, "weight") else text.strip() or None
