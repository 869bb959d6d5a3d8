"""The choices that make up a merge. It knows no Qt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from khive_desktop.gui.api.merging import Merge
from khive_desktop.gui.state.words import typed_value, value_text
from khive_desktop.model.listed_values import joined_lists
from khive_desktop.model.merging import BOOKKEEPING, fullest_copies, joined_text, wording_of
from khive_desktop.model.records import Entity, Node, counted

FieldKey = tuple[str, ...]
NAME: FieldKey = ("name",)
TEXT: FieldKey = ("text",)
# A merged task waits for all that its members did.
_NOT_CHOSEN_FOR_NOTES = ("tags", "depends_on")


def value_of(member: Node, key: FieldKey) -> Any:
    if key == NAME:
        return member.name
    if key == TEXT:
        return member.description if isinstance(member, Entity) else member.content
    return (member.properties or {}).get(key[1])


@dataclass
class MergePlan:
    """`picked` holds, for each field that the user has chosen on, the places of the members whose values to keep.

    A value in `typed` stands in place of them all.
    """

    members: Sequence[Node]
    survivor: int = 0
    left_out: set[int] = field(default_factory=set)
    picked: dict[FieldKey, list[int]] = field(default_factory=dict)
    typed: dict[FieldKey, str] = field(default_factory=dict)
    keeps_other_values: bool = True

    @property
    def converts(self) -> bool:
        members = [self.members[place] for place in self.included]
        return all(isinstance(member, Entity) for member in members) and len({member.kind for member in members}) > 1

    @property
    def action(self) -> str:
        return "Convert and merge" if self.converts else "Merge"

    @property
    def title(self) -> str:
        survivor = self.members[self.survivor]
        noun = "note" if not isinstance(survivor, Entity) else "person" if survivor.kind == "person" else "entity"
        return f"Merge {counted(len(self.included), noun)}"

    @property
    def included(self) -> list[int]:
        """The survivor first."""
        others = (place for place in range(len(self.members)) if place not in self.left_out)
        return list(dict.fromkeys([self.survivor, *others]))

    @property
    def fields(self) -> list[FieldKey]:
        keys = dict.fromkeys(
            key for member in self.members for key in member.properties or () if key not in BOOKKEEPING
        )
        unchosen = () if isinstance(self.members[0], Entity) else _NOT_CHOSEN_FOR_NOTES
        properties = [("property", key) for key in keys if key not in unchosen]
        return [key for key in (NAME, TEXT, *properties) if any(self.text(p, key) for p in range(len(self.members)))]

    def is_agreed(self, key: FieldKey) -> bool:
        return len({self.text(place, key) for place in range(len(self.members))} - {""}) < 2

    def text(self, place: int, key: FieldKey) -> str:
        value = value_of(self.members[place], key)
        return "" if value is None else value_text(value)

    def differs(self, key: FieldKey) -> bool:
        return len({self.text(place, key) for place in self.included} - {""}) > 1

    def is_joined(self, key: FieldKey) -> bool:
        """Whether several values can be kept together, as descriptions and lists can."""
        if key in (NAME, TEXT):
            return key == TEXT
        values = [value_of(member, key) for place, member in enumerate(self.members) if self.text(place, key)]
        return joined_lists(key[1], values) is not None

    def kept(self, key: FieldKey) -> list[int]:
        """By default, each different description or list; of any other field the survivor's value, or the first."""
        first_with: dict[str, int] = {}
        for place in self.included:
            if text := self.text(place, key):
                first_with.setdefault(wording_of(text) if key == TEXT else text, place)
        offered = list(first_with.values())
        if key == TEXT and isinstance(self.members[0], Entity):
            offered = [offered[at] for at in fullest_copies([self.text(place, key) for place in offered])]
        chosen = [place for place in self.included if place in self.picked.get(key, ())]
        return chosen or (offered if self.is_joined(key) else offered[:1])

    def pick(self, key: FieldKey, place: int) -> None:
        """Descriptions and lists are ticked on and off, down to one. Any other field has one value."""
        was_typed = self.typed.pop(key, None) is not None
        ticked = {*self.kept(key)} ^ {place} if self.is_joined(key) and not was_typed else ()
        self.picked[key] = list(ticked) or [place]

    def include(self, place: int, included: bool) -> None:
        self.left_out = self.left_out - {place} if included else self.left_out | {place}
        if self.survivor in self.left_out:
            self.survivor = next((p for p in range(len(self.members)) if p not in self.left_out), self.survivor)

    def result(self, key: FieldKey) -> Any:
        kept = [value_of(self.members[place], key) for place in self.kept(key)]
        if key in self.typed:
            return self.typed[key] if key in (NAME, TEXT) else typed_value(self.typed[key], next(iter(kept), None))
        if key == TEXT:
            return joined_text(kept)
        return joined_lists(key[1], kept) if len(kept) > 1 else next(iter(kept), None)

    def result_text(self, key: FieldKey) -> str:
        return "" if (value := self.result(key)) is None else value_text(value)

    def as_merge(self) -> Merge:
        into, *others = (self.members[place] for place in self.included)
        values = {key[1]: self.result(key) for key in {*self.picked, *self.typed} - {NAME, TEXT}}
        return Merge(
            into_id=into.id,
            from_ids=[other.id for other in others],
            name=self.result(NAME),
            text=self.result(TEXT),
            properties={key: value for key, value in values.items() if value is not None} or None,
            drop_other_values=not self.keeps_other_values,
            convert=self.converts,
            namespace=into.namespace,
        )
