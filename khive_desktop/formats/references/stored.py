"""Finds the references that the graph holds, each with its authors as they are now spelt, and saves them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.references.name_lists import parse_names
from khive_desktop.formats.references.names import FAMILY_NAME, Name, is_suffix, parse_name, person, with_family
from khive_desktop.formats.references.reference import Reference
from khive_desktop.formats.saving import Written, save_files
from khive_desktop.model.records import Edge, Entity
from khive_desktop.model.text import folded
from khive_desktop.model.values import Json

_NOT_IN_KEY = re.compile(r"""[\s,{}()"#%'=\\~]+""")
_INHERITED = ("editor", "publisher", "address", "location", "series", "isbn")


def write_references(
    path: Path,
    entities: Sequence[Entity],
    edges: Sequence[Edge],
    progress: Written | None,
    texts: Callable[[list[Reference]], Iterable[str]],
) -> tuple[int, int]:
    """Returns how many entities and edges the file holds: papers and authors, and who wrote what."""
    references, listed = _with_authors(entities, edges)
    save_files({path: map(str.encode, texts(references))}, progress)
    return len(references) + len({author.seq for each in listed for author in each}), sum(map(len, listed))


def references_of(entities: Sequence[Entity], edges: Sequence[Edge]) -> list[Reference]:
    """One for each paper among the entities, in order, as a file of them would have it."""
    return _with_authors(entities, edges)[0]


def _with_authors(entities: Sequence[Entity], edges: Sequence[Edge]) -> tuple[list[Reference], list[list[Entity]]]:
    papers = list(filter(is_paper, entities))
    authors = _authors({each.seq: each for each in entities if each.kind in ("person", "org")}, edges)
    listed = [authors.get(paper.seq, []) for paper in papers]
    references = [_reference(*each) for each in zip(papers, _keys(papers), listed, strict=True)]
    _settle_keys(references)
    return references, listed


def name_of(author: Entity) -> Name:
    name = " ".join(author.name.split())
    if author.kind == "org":
        return Name(name, is_organisation=True)
    family = (author.properties or {}).get(FAMILY_NAME)
    if isinstance(family, str) and family and (known := with_family(name, family)):
        return known
    words = name.split()
    # BibTeX's own rule makes "Jr. Hale Robert" of "Hale, Robert, Jr.", and stores hold such names.
    if len(words) > 2 and is_suffix(words[0]) and not words[0].isupper():
        return person(words[1], " ".join(words[2:]), words[0])
    guess = parse_name(name)
    return guess if guess.family else Name(name)


def is_paper(entity: Entity) -> bool:
    return entity.kind == "document" and (entity.entity_type == "paper" or "citation_key" in (entity.properties or {}))


def _authors(people: dict[int, Entity], edges: Sequence[Edge]) -> dict[int, list[Entity]]:
    """In order, by the paper's seq. Where merged papers bring two spellings of one author, the longer stands."""
    placed: dict[int, dict[tuple[float, str], Entity]] = defaultdict(dict)
    for number, edge in enumerate(edges):
        if edge.relation == "introduced_by" and (author := people.get(edge.target_seq)):
            position = (edge.metadata or {}).get("position")
            family = folded(name_of(author).family.rpartition(" ")[2])
            place = (position if isinstance(position, int) else len(edges) + number, family)
            rival = placed[edge.source_seq].get(place, author)
            placed[edge.source_seq][place] = max(rival, author, key=lambda each: len(each.name))
    return {seq: [found[place] for place in sorted(found)] for seq, found in placed.items()}


def _usable(key: str) -> str:
    return _NOT_IN_KEY.sub("-", key)


def _keys(papers: list[Entity]) -> Iterator[str]:
    """A repeat gets a number, but never one that makes it another paper's own key."""
    wanted = [_usable(str((paper.properties or {}).get("citation_key") or paper.id[:8])) for paper in papers]
    reserved = {key.lower() for key in wanted}
    numbers: dict[str, Iterator[int]] = {}
    for key in wanted:
        if key.lower() in numbers:
            yield next(free for n in numbers[key.lower()] if (free := f"{key}-{n}").lower() not in reserved)
        else:
            numbers[key.lower()] = count(2)
            yield key


def _reference(paper: Entity, key: str, authors: list[Entity]) -> Reference:
    fields = dict(paper.properties or {})
    aliases = (entry["alias"] for entry in paper.aliases)
    other_keys = [alias[1:] for alias in aliases if alias.startswith("@")] + str(fields.get("ids", "")).split(",")
    return Reference(
        key=key,
        title=without_markup(paper.name),
        authors=list(map(name_of, authors)) or _listed_authors(fields),
        abstract=without_markup(paper.description or ""),
        keywords=tuple(paper.tags),
        other_keys=tuple(_usable(each.strip()) for each in other_keys if each.strip()),
        fields=fields,
    )


def _listed_authors(fields: Json) -> list[Name]:
    """For a paper that is linked to nobody, such as one that was typed in."""
    listed = fields.get("authors") or fields.get("author")
    if isinstance(listed, list):
        listed = "; ".join(each for each in listed if isinstance(each, str))
    return parse_names(listed).names if isinstance(listed, str) else []


def _settle_keys(references: list[Reference]) -> None:
    """No key may stand for two entries, and a `crossref` must lead to one."""
    holders = {str(reference.key).lower(): reference for reference in references}
    for reference in references:
        free = [key for key in reference.other_keys if holders.setdefault(key.lower(), reference) is reference]
        reference.other_keys = tuple(dict.fromkeys(key for key in free if key != reference.key))
    for reference in references:
        container = holders.get(_usable(str(reference.fields.pop("crossref", ""))).lower())
        if container and container is not reference:
            inherited = {name: container.fields[name] for name in _INHERITED if name in container.fields}
            reference.fields = inherited | reference.fields | {"crossref": container.key}
