"""Writes papers as CSL-JSON."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from khive_desktop.formats.references.names import Name
from khive_desktop.formats.references.reference import Reference, keywords_text
from khive_desktop.formats.references.stored import write_references
from khive_desktop.formats.references.variables import full_title, readable_texts, variables_of
from khive_desktop.formats.saving import Written
from khive_desktop.model.records import Edge, Entity
from khive_desktop.model.values import Json


def write_csl(
    path: Path, entities: Sequence[Entity], edges: Sequence[Edge], progress: Written | None = None
) -> tuple[int, int]:
    return write_references(path, entities, edges, progress, _array)


def _array(references: list[Reference]) -> Iterator[str]:
    yield "["
    for number, reference in enumerate(references):
        yield (",\n" if number else "\n") + json.dumps(_item(reference), ensure_ascii=False, indent=2)
    yield "\n]\n"


def _item(reference: Reference) -> Json:
    variables = variables_of(reference)
    item: Json = {"id": reference.key, "citation-key": reference.key, "type": variables.kind.csl}
    item["title"] = full_title(reference, variables)
    for role, names in {"author": reference.authors, **variables.names}.items():
        item[role] = [_name(name) for name in names]
    for name, dates in variables.dates.items():
        item[name] = {"date-parts": dates}
    if variables.undated:
        item["issued"] = {"literal": variables.undated}
    item |= readable_texts(variables)
    item["abstract"] = reference.abstract
    item["keyword"] = keywords_text(reference.keywords)
    item["source"] = variables.others.pop("source", "")
    custom: Json = dict(variables.others)
    if reference.other_keys:
        custom["ids"] = ", ".join(reference.other_keys)
    if reference.fields.get("more_authors"):
        custom["more_authors"] = True
    if isinstance(own := reference.fields.get("custom"), dict):
        custom |= own
    return {name: value for name, value in (item | {"custom": custom}).items() if value}


def _name(name: Name) -> Json:
    if name.is_organisation:
        return {"literal": name.family}
    parts = {"family": name.family, "given": name.given, "non-dropping-particle": name.particle, "suffix": name.suffix}
    return {part: value for part, value in parts.items() if value}
