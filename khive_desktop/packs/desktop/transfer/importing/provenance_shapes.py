"""What a row of provenance from a complete export must hold, so that the code which wrote it can read it back.

A key that is not named here passes as it is.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Provenance
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.folders.rows import is_gone, is_placeholder_row, is_written_here
from khive_desktop.packs.desktop.transfer.importing.claims import OTHER_CLAIMS, SOURCE_PREFIX

_TermAndId = Annotated[str, Field(pattern=r"^[^\s/]+(/.+)? \S+$")]
_Texts = Annotated[list[str], Field(min_length=1)]


class _Shape(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Given(_Shape):
    name: str = ""
    kind: str = ""
    own_kind: str = ""
    entity_type: str = ""
    description: str = ""
    tags: list[str] = []
    properties: Json = {}


class _Imported(_Given):
    aliases: list[Annotated[dict[Literal["alias", "origin"], str], Field(min_length=2)]] = []
    claims: dict[str, tuple[str | None, float, Json | None] | tuple[str | None, float, Json | None, str]]


class _GivenByPage(_Given):
    aliases: list[str] = []


class _Linked(_Shape):
    given: _GivenByPage = Field(default_factory=_GivenByPage)
    links: list[tuple[str, str, str, bool]] = []
    wants: list[str] = []
    names: list[str] = []
    targets: dict[str, str] = {}
    assumed: dict[str, str | None] = {}
    sought: list[str] = []
    verdicts: dict[str, dict[str, bool]] = {}
    gone: int = 0
    claims: dict[_TermAndId, tuple[str, list[str]]]


class _Placeholder(_Linked):
    given: _GivenByPage


class _Page(_Linked):
    note: str


class _GivenByFile(_GivenByPage):
    name: str
    kind: str


class _GoneFile(_Page):
    given: _GivenByFile
    answers: _Texts


class _File(_GoneFile):
    names: list[str]


def check_provenance(row: Provenance) -> None:
    claims = {name: claim for name, claim in row.edges.items() if not name.startswith(OTHER_CLAIMS)}
    fields = row.fields | {"claims": claims}
    try:
        if row.source.startswith(SOURCE_PREFIX):
            _Imported.model_validate(fields)
        elif row.source.startswith("page "):
            _shape_of_page(row).model_validate(fields)
    except ValidationError as failure:
        place = str(failure.errors()[0]["loc"][0])
        raise InvalidInput(
            "its edges are malformed" if place == "claims" else f"its field {place} is malformed"
        ) from None


def _shape_of_page(row: Provenance) -> type[_Shape]:
    if is_placeholder_row(row):
        return _Placeholder
    if is_written_here(row):
        return _Page
    return _GoneFile if is_gone(row) else _File
