"""The kinds of record, and how a record's `seq` tells which it is.

A `seq` is a record's integer key inside one store. It is never reused, survives undo and redo, and ends in its
substrate's code, so one integer is enough to find any record. Only UUIDs leave the store.
"""

from enum import IntEnum

SEQ_STRIDE = 8


class Substrate(IntEnum):
    ENTITY = 0
    NOTE = 1
    EDGE = 2
    EVENT = 3
    PROPOSAL = 4
    VIEW = 5
    PROVENANCE = 6
    ATTACHMENT = 7

    @property
    def label(self) -> str:
        return self.name.lower()


def substrate_of(seq: int) -> Substrate:
    return Substrate(seq % SEQ_STRIDE)


def foreign_seq(record_id: str) -> int:
    """What an edge holds in place of the seq of a target on another backend. No record's own comes near it."""
    return (2**59 + int(record_id.replace("-", "")[-14:], 16)) * SEQ_STRIDE
