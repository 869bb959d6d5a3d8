"""`rules.toml`. Its shape is checked here; an unknown severity or kind fails only its own rule, when that runs."""

import os
from collections import Counter
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from khive_desktop.formats.text import read_text
from khive_desktop.formats.toml_text import parse_toml
from khive_desktop.model.errors import InvalidInput
from khive_desktop.store.file import is_part_of_a_store

_YAML_SUFFIXES = (".yaml", ".yml")


class BadRules(InvalidInput):
    """The rules cannot be loaded, so nothing was checked."""

    def __init__(self, reason: str, /, **details: object) -> None:
        super().__init__(reason, **(details | {"field": "rules", "reason": "rules_not_loaded"}))


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class CustomRule(_Table):
    id: str = Field(min_length=1)
    kind: str
    severity: str = "warning"
    condition: str | None = None
    require_field: str | None = None
    message: str | None = None


class Section(_Table):
    enabled: bool = True
    severity: str | None = None


class Direction(_Table):
    relation: str
    forward_source_kinds: list[str] = Field(min_length=1)
    forward_target_kinds: list[str] = Field(min_length=1)


class Directions(Section):
    relations: list[Direction] = []


class NameLimits(_Table):
    max_length: int = Field(200, ge=1)
    no_leading_trailing_whitespace: bool = True
    no_parenthetical_suffix: bool = True


class Naming(Section, NameLimits):
    kinds: dict[str, NameLimits] = {}


class Dates(Section):
    fields: list[str] = ["year", "date", "published_at", "publication_date"]


class RulesFile(_Table):
    rules: list[CustomRule] = []
    severity: dict[str, str] = {}
    edge_endpoint_types: Section | None = None
    edge_direction_conventions: Directions | None = None
    dangling_refs: Section | None = None
    naming_conventions: Naming | None = None
    citation_date_lint: Dates | None = None


def parse_rules(text: str) -> RulesFile:
    try:
        parsed = RulesFile.model_validate(parse_toml(text))
    except ValidationError as failure:
        raise BadRules(_complaint(failure)) from None
    except ValueError as error:
        raise BadRules(f"the rules are not valid TOML: {error}") from None
    except InvalidInput as error:
        raise BadRules(f"in the rules: {error.reason}") from None
    if repeated := [name for name, count in Counter(rule.id for rule in parsed.rules).items() if count > 1]:
        raise BadRules(f"two rules have the id {repeated[0]!r}")
    return parsed


def _complaint(failure: ValidationError) -> str:
    errors = failure.errors()
    # A misspelt key also leaves the right one missing; the misspelling is the cause.
    error = next((each for each in errors if each["type"] == "extra_forbidden"), errors[0])
    place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"])[1:]
    known = {
        "extra_forbidden": "is an unknown key",
        "missing": "is required",
        "too_short": "must not be empty",
        "string_too_short": "must not be empty",
        "model_type": "must be a table",
        "dict_type": "must be a table",
    }
    return f"in the rules, {place} {known.get(error['type'], error['msg'].removeprefix('Input '))}"


def read_rules(path: Path) -> str:
    if path.suffix.lower() in _YAML_SUFFIXES:
        raise BadRules(f"{path.name} is YAML, and rules are read from TOML only; write them as rules.toml")
    if is_part_of_a_store(path):
        raise BadRules(f"{path.name} is a store, not a rules file")
    try:
        return read_text(path, None, "rules are TOML saved as UTF-8")
    except InvalidInput as error:
        raise BadRules(error.reason) from None


def rules_in(folder: Path) -> str:
    """The text of the folder's own rules. A YAML file in their place is refused, since it would be ignored."""
    paths = (folder / f"rules{suffix}" for suffix in (".toml", *_YAML_SUFFIXES))
    return next((read_rules(path) for path in paths if os.path.lexists(path)), "")
