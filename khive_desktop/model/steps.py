"""The journal's vocabulary: who wrote, in which step, and what it touched."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import Literal, NamedTuple

from khive_desktop.model.substrate import Substrate, substrate_of
from khive_desktop.model.values import DEFAULT_NAMESPACE

MOST_PATCHED = 8000


class Origin(StrEnum):
    """Known from the transport, never from the name that a caller gives."""

    OWNER = "owner"
    AGENT = "agent"
    FOLDER = "folder"


@dataclass(frozen=True)
class Author:
    verb: str
    actor: str = "anonymous:local"
    namespace: str = DEFAULT_NAMESPACE
    origin: Origin = Origin.OWNER


StepKind = Literal["change", "undo", "redo", "reversal", "erasure", "erased", "continued"]


class Step(NamedTuple):
    """`undo` and `redo` move along the owner's own steps; a `reversal` takes back any one, and can itself be undone.

    For those three, `target` is the step that they take back or bring back. An `erasure` is final, and a step that
    it has left with nothing to take back becomes `erased`. A save that the next one took over is `continued`, and is
    never listed.
    """

    id: int
    name: str
    at: int
    actor: str
    origin: str
    kind: StepKind
    target: int | None
    undone: bool
    #: For a reversal of one part of `target`, its number.
    target_part: int | None = None
    part_count: int = 0


class Part(NamedTuple):
    """One group, decision or record of a bulk step. It is `undone` if it was taken back alone."""

    step: int
    number: int
    name: str
    undone: bool


@dataclass(frozen=True)
class Changed:
    """Announced after each committed step, whichever process wrote it."""

    step: Step
    #: The seqs that it touched, each run of one table. An import's millions are a few runs.
    runs: tuple[range, ...]
    substrates: frozenset[Substrate]
    note_ids: tuple[str, ...] = ()

    def touches(self, *substrates: Substrate) -> bool:
        return not self.substrates.isdisjoint(substrates)


def seqs_to_patch(changes: Iterable[Changed], *substrates: Substrate) -> list[int] | None:
    """The records that these steps touched. None if they are so many that it is quicker to read all again."""
    seqs: set[int] = set()
    for run in chain.from_iterable(each.runs for each in changes if each.touches(*substrates)):
        if substrate_of(run.start) in substrates:
            seqs.update(run[: MOST_PATCHED + 1])
            if len(seqs) > MOST_PATCHED:
                return None
    return sorted(seqs)
