"""The journal's vocabulary: who wrote, in which step, and what it touched."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from khive_desktop.model.substrate import Substrate, among
from khive_desktop.model.values import DEFAULT_NAMESPACE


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
    seqs: frozenset[int]
    note_ids: tuple[str, ...] = ()

    def of(self, *substrates: Substrate) -> list[int]:
        return among(self.seqs, substrates)
