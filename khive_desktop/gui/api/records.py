"""Reads that many features share."""

from collections.abc import Sequence
from functools import partial

from khive_desktop.gui.api.core import Core
from khive_desktop.model.records import Endpoint, Record
from khive_desktop.store import browsing


async def record(core: Core, seq: int) -> Record | None:
    return await core.read(lambda reader: reader.record(seq))


async def records(core: Core, seqs: Sequence[int]) -> list[Endpoint]:
    """In that order, but for those that are gone."""
    found = await core.read(lambda reader: reader.endpoints(seqs))
    return [found[seq] for seq in seqs if seq in found]


async def ids_by_seq(core: Core, seqs: Sequence[int]) -> dict[int, str]:
    """Those of the entities among them."""
    return await core.read(partial(browsing.entity_ids, seqs=seqs))


async def ids_of(core: Core, seqs: Sequence[int]) -> list[str]:
    return await core.read(partial(browsing.ids_of, seqs=seqs))
