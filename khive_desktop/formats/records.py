"""What every reader of a foreign file gives: records as the file has them, and the rows it could not read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeVar

from khive_desktop.formats.packed_rows import PackedRows
from khive_desktop.model.errors import InvalidInput

Listed = Literal["entities", "edges"]
Role = Literal[
    "id",
    "name",
    "kind",
    "own_kind",
    "entity_type",
    "description",
    "tags",
    "aliases",
    "source",
    "target",
    "relation",
    "own_relation",
    "weight",
    "properties",
    "property",
    "ignore",
]

SAMPLE_ROWS = 8

T = TypeVar("T")


def reported(items: Iterable[T], total: int, progress: Callable[[float], None], every: int = 10_000) -> Iterator[T]:
    """The items, with a report between batches of them, at which the user can stop the work."""
    remaining, done = iter(items), 0
    while batch := list(islice(remaining, every)):
        if done:
            progress(min(1, done / max(total, 1)))
        done += len(batch)
        yield from batch


@dataclass(slots=True)
class NodeRow:
    """`key` is what the file's edges call the row, if anything. `kind` and `entity_type` are in the file's words.

    Each of `observations` becomes a note.
    """

    line: int
    key: str | None
    name: str
    kind: str | None = None
    entity_type: str | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    properties: dict[str, Any] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    observations: tuple[str, ...] = ()
    #: False for a key that the reader made up, which is not worth keeping as `source_id`.
    key_is_id: bool = True
    #: A word that refines `kind`, as our exports have it.
    own_kind: str | None = None


@dataclass(slots=True)
class EdgeRow:
    """An end is a node's key or name. `relation` is in the file's words; `weight` is any finite number."""

    line: int
    source: str
    target: str
    relation: str | None = None
    weight: float | None = None
    properties: dict[str, Any] = field(default_factory=dict)
    directed: bool = True
    #: A word that refines `relation`, as our exports have it.
    own_relation: str | None = None

    @property
    def word(self) -> str:
        return self.own_relation or self.relation or ""


@dataclass(frozen=True, slots=True)
class Problem:
    """A row that was read and left out."""

    file: str
    line: int
    reason: str
    of: Listed


@dataclass(frozen=True)
class ReadOptions:
    """The user's word on a file's columns, where the header doesn't say enough. Names match in any letter case.

    `roles` holds for every sheet, and `sheet_roles`, by a sheet's title, on top of it.
    """

    id_column: str | None = None
    name_columns: tuple[str, ...] = ()
    ignore_columns: tuple[str, ...] = ()
    encoding: str | None = None
    roles: Mapping[str, Role] = field(default_factory=dict)
    sheet_roles: Mapping[str, Mapping[str, Role]] = field(default_factory=dict)
    progress: Callable[[float], None] = field(default=lambda fraction: None)

    def of_sheet(self, title: str) -> "ReadOptions":
        return replace(self, roles={**self.roles, **self.sheet_roles.get(title, {})})

    @property
    def named_columns(self) -> tuple[str, ...]:
        return (*filter(None, [self.id_column]), *self.name_columns, *self.ignore_columns, *self.roles)


@dataclass
class FileRows:
    """One sheet of a file, or all of a file that has one list.

    Each of its data rows is in exactly one of `nodes`, `edges` and `problems`. `matched_options` holds the column names
    of the `ReadOptions` that it has, as the user spelt them.
    """

    path: Path
    columns: tuple[str, ...] = ()
    nodes: list[NodeRow] | PackedRows[NodeRow] = field(default_factory=list)
    edges: list[EdgeRow] | PackedRows[EdgeRow] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    matched_options: frozenset[str] = frozenset()
    title: str = ""
    encoding: str | None = None
    #: What was made of each of `columns`, and the first rows as text: the preview shows both.
    roles: tuple[Role, ...] = ()
    samples: list[list[str]] = field(default_factory=list)
    #: The columns whose role the format settles.
    fixed: frozenset[str] = frozenset()
    #: Why its columns make neither nodes nor edges, if they do not. It then has no rows.
    unmapped: str | None = None
    #: Papers and authors are the same in whichever file they appear.
    catalogue: Literal["papers", "authors"] | None = None
    #: The ends that it lists even where they have no edge, as a matrix does. Those that are missing are made.
    listed_ends: tuple[str, ...] = ()
    #: What the file says of the graph as a whole.
    about: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def place(self) -> str:
        return f"{self.path.name} ({self.title})" if self.title else self.path.name

    def checked(self) -> "FileRows":
        if self.unmapped:
            raise InvalidInput(f"{self.place}: {self.unmapped}", remedy="roles")
        return self

    def leave_out(self, line: int, reason: str, of: Listed) -> None:
        self.problems.append(Problem(str(self.path), line, reason, of))
