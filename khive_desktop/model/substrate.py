"""The kinds of record, and how a record's `seq` tells which it is.

A `seq` is a record's integer key inside one store. It is never reused, survives undo and redo, and ends in its
substrate's code, so one integer is enough to find any record. Only UUIDs leave the store.

There are more tables than codes. The small ones share the code of provenance, each in a band of seqs of its own.
"""

from collections.abc import Collection, Iterable
from enum import IntEnum

SEQ_STRIDE = 8
_BAND = 2**48


class Substrate(IntEnum):
    """Its value is the seq before its table's first."""

    ENTITY = 0
    NOTE = 1
    EDGE = 2
    EVENT = 3
    PROPOSAL = 4
    VIEW = 5
    PROVENANCE = 6
    ATTACHMENT = 7
    FOLDER = PROVENANCE + _BAND
    VERDICT = PROVENANCE + 2 * _BAND
    PROFILE = PROVENANCE + 3 * _BAND
    BINDING = PROVENANCE + 4 * _BAND
    FEEDBACK = PROVENANCE + 5 * _BAND
    DISMISSAL = PROVENANCE + 6 * _BAND
    WORD = PROVENANCE + 7 * _BAND
    SET_TYPE = PROVENANCE + 8 * _BAND

    @property
    def label(self) -> str:
        return self.name.lower()


def substrate_of(seq: int) -> Substrate:
    code = seq % SEQ_STRIDE
    band = seq - seq % _BAND if code == Substrate.PROVENANCE else 0
    return Substrate(band + code)


def among(seqs: Iterable[int], substrates: Collection[Substrate]) -> list[int]:
    """Those of these substrates. It is quick enough for all the seqs of an import."""
    return [seq for seq in seqs if seq % SEQ_STRIDE + seq // _BAND * _BAND in substrates]


def foreign_seq(record_id: str) -> int:
    """What an edge holds in place of the seq of a target on another backend. No record's own comes near it."""
    return (2**59 + int(record_id.replace("-", "")[-14:], 16)) * SEQ_STRIDE
