"""What every reader of a foreign file gives: records as the file has them, and the rows it could not read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal


@dataclass(slots=True)
class NodeRow:
    """`key` is the row's own id, if the file has ids. `kind` and `entity_type` are still in the file's words."""

    line: int
    key: str | None
    name: str
    kind: str | None = None
    entity_type: str | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    properties: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class EdgeRow:
    """An end is a node's key or name. `relation` is in the file's words; `weight` is any finite number."""

    line: int
    source: str
    target: str
    relation: str | None = None
    weight: float | None = None
    properties: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Problem:
    """A row that was read and left out."""

    file: str
    line: int
    reason: str
    of: Literal["entities", "edges"]


@dataclass(frozen=True)
class ReadOptions:
    """The user's word on a file's columns, where the header doesn't say enough. Names match in any letter case."""

    id_column: str | None = None
    name_columns: tuple[str, ...] = ()
    ignore_columns: tuple[str, ...] = ()
    encoding: str | None = None

    @property
    def named_columns(self) -> tuple[str, ...]:
        return (*([self.id_column] if self.id_column else []), *self.name_columns, *self.ignore_columns)


@dataclass
class FileRows:
    """One file's contents. Each of its data rows is in exactly one of `nodes`, `edges` and `problems`.

    `matched_options` holds the column names of the `ReadOptions` that this file has, as the user spelt them.
    """

    path: Path
    columns: tuple[str, ...] = ()
    nodes: list[NodeRow] = field(default_factory=list)
    edges: list[EdgeRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    matched_options: frozenset[str] = frozenset()
