"""A view's state as the complete export has it: UUIDs for seqs, and a row of plain numbers for each node."""

import base64
import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, TypeAdapter

from khive_desktop.formats.complete_records import checked
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.graph import ViewState
from khive_desktop.model.markings import MOST_CHARACTERS, MOST_MARKINGS
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate
from khive_desktop.model.values import Json

# The settings that hold one value for each node, as little-endian arrays in base64.
_PER_NODE = {"community": "<i2", "rank": "<f4"}

_Number = Annotated[float, Field(gt=-1e30, lt=1e30)]
_Coordinate = Annotated[float, Field(strict=True, gt=-1e30, lt=1e30)]
_Year = Annotated[float, Field(strict=True, gt=-1e5, lt=1e5)]
_Community = Annotated[int, Field(ge=0, lt=2**15)]
_Sheet = Literal["entity", "edge", "note"]


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _Node(_Closed):
    id: str
    x: _Number | None = None
    y: _Number | None = None
    flags: int = Field(0, ge=0, le=255)
    community: int | None = Field(None, ge=-(2**15), lt=2**15)
    rank: _Number | None = None


class _ColumnFilter(_Closed):
    key: str
    kept: list[str] = []
    hidden: list[str] = []
    least: str = ""
    most: str = ""
    of_dates: StrictBool = False


class _Filters(_Closed):
    hidden_kinds: list[str] = []
    hidden_relations: list[str] = []
    tags: list[str] = []
    min_weight: float = 0.0
    hidden_folders: list[str] = []
    hidden_loose_ends: list[str] = []
    hidden_tags: list[str] = []
    kinds: list[str] = []
    relations: list[str] = []
    folders: list[str] = []
    loose_ends: list[str] = []
    columns: list[_ColumnFilter] = []


class _Sort(_Closed):
    key: str
    descending: StrictBool = False


class _Layout(_Closed):
    columns: list[str] = []
    widths: dict[str, Annotated[int, Field(strict=True, gt=0, lt=2**20)]] = {}
    sorts: list[_Sort] = []
    group: str = ""


class _Table(_Closed):
    sheet: _Sheet = "entity"
    layouts: dict[_Sheet, _Layout] = {}
    is_home: StrictBool = False


def _checked_community(key: str) -> str:
    if int(key) >= 2**15:
        raise ValueError("no community has that number")
    return key


class _Marking(_Closed):
    sort: Literal["frame", "text"]
    text: str = Field(max_length=MOST_CHARACTERS)
    x: _Coordinate
    y: _Coordinate
    width: _Coordinate = Field(0, ge=0)
    height: _Coordinate = Field(0, ge=0)
    colour: str = Field("", pattern="^(#[0-9a-fA-F]{6})?$")


_Axis = tuple[str, Annotated[_Year, Field(ge=0, le=1)], list[_Year], list[_Coordinate], _Coordinate | None]


def _as_tuple(given: object) -> object:
    return tuple(given) if isinstance(given, list) else given


def _checked_axis(axis: _Axis) -> _Axis:
    dates, xs = axis[2:4]
    if len(dates) < 2 or len(dates) != len(xs) or dates != sorted(set(dates)) or xs != sorted(xs):
        raise ValueError("its dates and places must ascend together")
    return axis


class _State(BaseModel):
    """Checks what the window could not open without. Its other settings pass as they are."""

    model_config = ConfigDict(defer_build=True)

    nodes: list[_Node]
    whole: bool = True
    newest_note: str | None = None
    revealed_edges: list[str] = []
    filters: _Filters = Field(default_factory=_Filters)
    table: _Table = Field(default_factory=_Table)
    camera: Annotated[list[_Number], Field(min_length=3, max_length=3)] | None = None
    overview: Json | None = None
    hops: int = Field(0, ge=0, le=3)
    names: dict[Annotated[str, Field(pattern="^[0-9]{1,5}$"), AfterValidator(_checked_community)], str] = {}
    folded: list[_Community] = []
    method: Annotated[list[bool], Field(max_length=3)] = []
    two_kinds: Annotated[list[str], Field(min_length=2, max_length=2)] | None = None
    colouring: str | None = None
    sizing: str = "degree"
    caption: str = ""
    time_key: str = ""
    markings: list[_Marking] = Field([], max_length=MOST_MARKINGS)
    axis: Annotated[_Axis, BeforeValidator(_as_tuple), AfterValidator(_checked_axis)] | None = None


def exported_state(state: ViewState, ids: Mapping[int, str]) -> Json:
    """Without the nodes that have been removed for good."""
    settings = dict(state.settings)
    columns: dict[str, Any] = {"x": state.xy[:, 0], "y": state.xy[:, 1], "flags": state.flags}
    for name, dtype in _PER_NODE.items():
        if name in settings and len(values := _unpacked(settings.pop(name), dtype)) == len(state.seq):
            columns[name] = values
    rows = zip(state.seq.tolist(), *(column.tolist() for column in columns.values()), strict=True)
    settings["nodes"] = [
        {"id": ids[seq]} | {name: value for name, value in zip(columns, values, strict=True) if math.isfinite(value)}
        for seq, *values in rows
        if seq in ids
    ]
    if "newest_note" in settings:
        notes = (seq for seq in ids if seq % SEQ_STRIDE == Substrate.NOTE and seq <= settings["newest_note"])
        settings["newest_note"] = ids.get(max(notes, default=-1))
    # Holds seqs, and the window works it out again.
    settings.pop("followed_merges", None)
    if "revealed_edges" in settings:
        settings["revealed_edges"] = [ids[seq] for seq in settings["revealed_edges"] if seq in ids]
    if saved := settings.get("overview"):
        arrays = (_unpacked(saved["seq"], "<i8"), _unpacked(saved["xy"], "<f4").reshape(-1, 2))
        settings["overview"] = exported_state(
            ViewState(*arrays, _unpacked(saved["flags"], "u1"), saved["settings"]), ids
        )
    return settings


def imported_state(given: Any, seqs: Mapping[str, int], *, is_inner: bool = False) -> ViewState:
    state = checked(TypeAdapter(_State), given)
    if (is_inner and state.overview) or not (state.whole or state.overview):
        raise InvalidInput("a view has an overview if, and only if, it is not whole")
    known = {seqs[node.id]: node for node in state.nodes if node.id in seqs}
    order = sorted(seq for seq in known if seq % SEQ_STRIDE in (Substrate.ENTITY, Substrate.NOTE))
    nodes = [known[seq] for seq in order]
    settings = {name: value for name, value in given.items() if name not in ("nodes", *_PER_NODE)}
    for name, dtype in _PER_NODE.items():
        if nodes and None not in (values := [getattr(node, name) for node in nodes]):
            settings[name] = _packed(values, dtype)
    if "newest_note" in settings:
        settings["newest_note"] = seqs.get(state.newest_note or "", -1)
    if "revealed_edges" in settings:
        settings["revealed_edges"] = [seqs[edge] for edge in state.revealed_edges if edge in seqs]
    if state.overview:
        inner = imported_state(state.overview, seqs, is_inner=True)
        arrays = {"seq": _packed(inner.seq, "<i8"), "xy": _packed(inner.xy, "<f4"), "flags": _packed(inner.flags, "u1")}
        settings["overview"] = arrays | {"settings": inner.settings}
    xy = np.array([(node.x, node.y) for node in nodes], np.float32).reshape(-1, 2)
    xy[np.isnan(xy).any(axis=1)] = np.nan
    return ViewState(np.array(order, np.int64), xy, np.array([node.flags for node in nodes], np.uint8), settings)


def _packed(values: Any, dtype: str) -> str:
    return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()


def _unpacked(text: str, dtype: str) -> Any:
    return np.frombuffer(base64.b64decode(text), dtype)
