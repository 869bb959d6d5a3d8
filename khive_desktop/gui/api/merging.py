"""Merging records as the user has chosen, and what would come of it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, NotRequired, TypedDict

from khive_desktop.gui.api.core import Core
from khive_desktop.model.values import Json

Fate = Literal["dropped", "folded", "moved", "kept"]


class Merge(NamedTuple):
    into_id: str
    from_ids: list[str]
    name: str | None
    text: str | None
    properties: Json | None
    drop_other_values: bool
    convert: bool
    namespace: str


class Neighbour(TypedDict):
    id: str
    kind: str
    own_kind: NotRequired[str]
    name: str


class EdgeFate(TypedDict):
    """What a merge does to one edge."""

    fate: Fate
    label: str
    outgoing: bool
    other: Neighbour


class MergePreview(TypedDict):
    record: Json
    edges: list[EdgeFate]
    attachments: list[str]
    cautions: list[str]
    edges_kept: int
    edges_moved: int
    edges_folded: int
    edges_dropped: int


async def preview(core: Core, merge: Merge) -> MergePreview:
    reply: MergePreview = await core.preview("desktop.merge", **merge._asdict())
    return reply


async def merge(core: Core, merge: Merge, *, apart_from: Sequence[str] = ()) -> None:
    """Those in `apart_from` are marked as not duplicates of the result, in the same step."""
    await core.do("desktop.merge", apart_from=list(apart_from), **merge._asdict())
