"""What has been deleted: listing it, restoring it, and erasing it for good."""

from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.gui.api.core import Core, Job
from khive_desktop.gui.api.naming import name_of
from khive_desktop.gui.api.records import ids_of
from khive_desktop.model.records import GraphRecord
from khive_desktop.store import history
from khive_desktop.store.reader import Reader


class Trashed(NamedTuple):
    record: GraphRecord
    name: str


class Trash(NamedTuple):
    """`seqs` are of all that is in it, and `listed` is only the first of them."""

    listed: list[Trashed]
    seqs: list[int]


class Unreached(NamedTuple):
    """A backup that may still hold what was erased."""

    path: str
    reason: str


async def read_trash(core: Core, most: int) -> Trash:
    def read(reader: Reader) -> Trash:
        seqs: list[int] = history.trashed(reader).tolist()
        found = reader.endpoints(seqs[:most])
        records = (found[seq] for seq in seqs[:most])
        return Trash([Trashed(each, name_of(reader, each)) for each in records if isinstance(each, GraphRecord)], seqs)

    return await core.read(read)


async def restore(core: Core, records: Sequence[GraphRecord]) -> None:
    await core.do("desktop.restore", ids=[record.id for record in records])


async def erase(core: Core, seqs: Sequence[int], job: Job) -> list[Unreached]:
    reply = await core.do("desktop.erase", job, ids=await ids_of(core, seqs))
    return [Unreached(each["path"], each["reason"]) for each in reply["unreached"]]
