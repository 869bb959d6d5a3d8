"""Finds out which backend holds a record."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, cast

from khive_desktop.model.errors import Ambiguous, AmbiguousPrefix, NotFound
from khive_desktop.model.records import Endpoint, Proposal
from khive_desktop.model.values import full_id, id_prefix
from khive_desktop.packs.kg.kinds import ADDRESSABLE
from khive_desktop.runtime.pack import Call
from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.reader import Reader


class Place(NamedTuple):
    runtime: Runtime
    record: Endpoint | Proposal


def _held(reader: Reader, references: list[str], by_name: bool) -> dict[str, Endpoint | Proposal]:
    held = {}
    for reference in references:
        with suppress(NotFound):
            held[reference] = cast(Endpoint | Proposal, reader.find(reference, ADDRESSABLE, by_name=by_name))
    return held


async def locate(call: Call, references: Iterable[str], *, by_name: bool = False) -> dict[str, Place]:
    """Leaves out what no backend holds. A prefix or a name must be unique over all of them."""
    found: dict[str, Place] = {}
    wanted = list(dict.fromkeys(references))
    for runtime in call.registry.backends:
        # So that a whole id is found even while a later backend fails.
        if not (wanted := [each for each in wanted if not (each in found and full_id(each))]):
            break
        held = await replace(call, placed_on=runtime).read(partial(_held, references=wanted, by_name=by_name))
        for reference, record in held.items():
            if reference in found:
                names = f"{found[reference].runtime.backend_name} and {runtime.backend_name}"
                refusal = AmbiguousPrefix if id_prefix(reference) else Ambiguous
                raise refusal(f"{reference!r} matches records on the backends {names}; give a whole id")
            found[reference] = Place(runtime, record)
    return found
