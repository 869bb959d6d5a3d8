"""Finds the earlier imports by whose ids a list of edges names its ends.

Most tables count their rows from 0 or 1, so where two imports have the ids, the user is asked.
"""

from collections.abc import Callable, Collection, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Provenance, shortened
from khive_desktop.model.time import in_local_time, micros_to_datetime
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.importing.identity.sources import place_of, sources_with
from khive_desktop.packs.desktop.transfer.importing.params import NO_IMPORT
from khive_desktop.store import transfer
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction

_EXAMPLES = 2


def as_whole_number(end: str) -> str:
    """pandas writes 7 as 7.0 in a column that has a gap."""
    return end.removesuffix(".0")


@dataclass(eq=False)
class EarlierImport:
    source: str
    #: Its rows whose ids are among the ends, by those ends.
    rows: dict[str, Provenance]
    is_used: bool = False

    @property
    def id(self) -> str:
        return self.source.rpartition(" ")[2]

    @property
    def has_names_for_ids(self) -> bool:
        return all(row.fields["name"] == key for key, row in self.rows.items())

    def disagreements(self, other: "EarlierImport") -> int:
        return sum(key in other.rows and other.rows[key].entity_id != row.entity_id for key, row in self.rows.items())


class EarlierImports:
    """`wanted` are the ends that the files at hand do not explain, and `own` are the ids of their own rows."""

    def __init__(self, tx: Transaction, wanted: Collection[str], own: Container[str], taken: Container[str]) -> None:
        self._tx = tx
        self._wanted = len(wanted)
        self._found: list[EarlierImport] = []
        for source, rows in sources_with(tx, {*wanted, *map(as_whole_number, wanted)}, taken).items():
            held = {row.key: row for row in rows if row.fields.get("properties", {}).get("source_id") == row.key}
            by_id = {f"{key}.0": row for key, row in held.items() if f"{key}.0" in wanted}
            by_id |= {key: row for key, row in held.items() if key in wanted}
            # One that shares ids with the files at hand numbers other things.
            if by_id and not (own and any(key in own for key in transfer.keys_of(tx, source))):
                self._found.append(EarlierImport(source, by_id))
        self._found.sort(key=lambda each: (len(each.rows), max(row.seq for row in each.rows.values())), reverse=True)

    @property
    def used(self) -> list[EarlierImport]:
        return [each for each in self._found if each.is_used]

    def choose(self, answers: Sequence[str], *, may_guess: Callable[[], bool]) -> None:
        """The last answer counts most. Several imports may serve, as of people and of films, if no id is in two."""
        for answer in reversed(answers):
            if answer == NO_IMPORT:
                return
            chosen = self._named(answer)
            chosen.is_used = chosen.is_used or self._is_apart(chosen)
        if not (answers or (self._explains_enough() and may_guess())):
            return
        for each in self._found:
            if not each.is_used and self._is_apart(each):
                self._refuse_if_rivalled(each)
                each.is_used = True

    def _explains_enough(self) -> bool:
        return 2 * len({key for each in self._found for key in each.rows}) >= self._wanted

    def _is_apart(self, candidate: EarlierImport) -> bool:
        return all(candidate.rows.keys().isdisjoint(each.rows) for each in self.used)

    def _refuse_if_rivalled(self, best: EarlierImport) -> None:
        rivals = [
            each for each in self._found if self._is_apart(each) and 2 * each.disagreements(best) > len(best.rows)
        ]
        if rivals:
            raise self._question(
                f"the edges' ends could be the ids of {len(rivals) + 1} earlier imports", [best, *rivals]
            )

    def _named(self, answer: str) -> EarlierImport:
        """By its id, or by the path of its file."""
        fitting = [each for each in self._found if each.id == answer]
        if not fitting and "\0" not in answer:
            place = place_of(self._tx, Path(answer))
            fitting = [each for each in self._found if each.source.startswith(place)]
        if len(fitting) == 1:
            return fitting[0]
        count = "several earlier imports" if fitting else "no earlier import that has the ids of these ends"
        raise self._question(f"{shortened(answer, 200)} stands for {count}", fitting or self._found)

    def _question(self, cause: str, offered: Sequence[EarlierImport]) -> InvalidInput:
        choices = [self._described(each) for each in offered]
        reason = f"{cause}. Choose one"
        return InvalidInput(reason, field="ends_from", imports=choices, settled=[each.id for each in self.used])

    def to_json(self) -> list[Json]:
        return [self._described(each) for each in self._found if each.is_used or not each.has_names_for_ids]

    def _described(self, earlier: EarlierImport) -> Json:
        rows = sorted(earlier.rows.values(), key=lambda row: row.seq)[:_EXAMPLES]
        examples = ", ".join(f"{shortened(row.key, 20)} is {shortened(row.fields['name'], 30)}" for row in rows)
        described: Json = {"id": earlier.id, "ends": len(earlier.rows), "is_used": earlier.is_used}
        origin = "An import"
        if first := self._tx.with_id(ENTITIES, rows[0].entity_id):
            step = transfer.step_at(self._tx, first.created_at) or ""
            origin = shortened(step.removeprefix("Import "), 60) if step.startswith("Import ") else origin
            origin += f" of {in_local_time(micros_to_datetime(first.created_at)):%Y-%m-%d %H:%M}"
        return described | {"title": f"{origin}, with {len(earlier.rows):,} of {self._wanted:,} ends ({examples})"}
