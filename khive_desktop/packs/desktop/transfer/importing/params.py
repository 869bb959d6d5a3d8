"""What the user can say about an import."""

from typing import Literal

from pydantic import Field

from khive_desktop.formats.records import Role
from khive_desktop.runtime.params import DiskPath, Params

OnConflict = Literal["error", "skip", "update"]
EndChoice = Literal["skip", "create", "nearest"]
NO_IMPORT = "none"


class FileChoices(Params):
    encoding: str | None = None
    sheets: dict[str, dict[str, Role]] = Field(default_factory=dict)


class ImportParams(Params):
    paths: list[DiskPath] = Field(min_length=1)
    """Tables, graphs, bibliographies, records, archives, a complete export, or folders. They are one import."""
    kind: str = "concept"
    """The kind of the rows that name none, and the base of the files' new kinds."""
    id_column: str | None = None
    """The column that holds each row's id."""
    name_columns: list[str] = Field(default_factory=list)
    """The columns that, joined by a space, make the name."""
    ignore_columns: list[str] = Field(default_factory=list)
    """Columns to leave out."""
    columns: dict[str, Role] = Field(default_factory=dict)
    """A role for each column that the header does not explain, such as `{"cites": "target"}`."""
    kinds: dict[str, str] = Field(default_factory=dict)
    """Our kind for each of the files' words, such as `{"hero": "person"}`, or as a new one `"person/hero"`."""
    relations: dict[str, str] = Field(default_factory=dict)
    """Likewise for relations, such as `"part_of/works at"`. The word `""` stands for edges that name none."""
    remap: bool = False
    """Gives what an earlier import of these rows made the kinds and relations that they are now mapped to."""
    ends_from: list[str] = Field(default_factory=list)
    """The earlier imports by whose ids the edges name their ends: each by its file's path or its id, or `none`."""
    missing_ends: EndChoice | None = None
    """For an end that names nothing. By default `create` in an import of edges alone, and otherwise `skip`."""
    ends: dict[str, EndChoice] = Field(default_factory=dict)
    """What `missing_ends` is for all, for one end."""
    encoding: str | None = None
    """Of the text files. By default it is guessed for each."""
    files: dict[str, FileChoices] = Field(default_factory=dict)
    """By its path, one file's `encoding`, and its `sheets`: by a sheet's title, what `columns` is for all."""
    on_conflict: OnConflict = "error"
    """For a record of an archive whose id is already stored: `error`, `skip` or `update`."""
    force: bool = False
    """Skips an archive's edges that have a missing end or break the endpoint contract."""
    keep_unknown_kinds: bool = False
    """Stores an archive's unknown kinds as they are spelt."""
    dry_run: bool = False
    """Gives the same report, and writes nothing."""
