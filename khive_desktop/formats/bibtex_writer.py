"""Writes papers as BibTeX, each with its authors as the graph now spells them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from khive_desktop.formats.saving import Written, save_files
from khive_desktop.model.records import Edge, Entity
from khive_desktop.model.text import folded

#: What an import adds to an entry, and what is written from the entity itself.
_NOT_FIELDS = frozenset(("citation_key", "source_id", "entry_type", "authors", "more_authors", "venue", "source"))
_VERBATIM = frozenset(("doi", "file", "eprint", "pdf", "crossref", "xref", "ids"))
_FROM_CSL = {"issue": "number", "page": "pages", "publisher-place": "address", "event_place": "venue"}
_CSL_TYPES = {
    "article-journal": "article",
    "article-magazine": "article",
    "article-newspaper": "article",
    "paper-conference": "inproceedings",
    "chapter": "incollection",
}
_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "{": "textbraceleft",
    "}": "textbraceright",
}
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "%&#$_"} | {sign: f"{{\\{word}}}" for sign, word in _WORDS.items()}
)
_IN_ADDRESS = str.maketrans({"{": "%7B", "}": "%7D"})
_NAME = re.compile(r"[a-z][a-z0-9_]*")
_NOT_IN_KEY = re.compile(r"""[\s,{}()"#%'=\\~]+""")
_GENERATION = re.compile(r"(.+) (\S+?),? (Jr\.?|Sr\.?|II|III|IV)")


def write_bibtex(
    path: Path, entities: Sequence[Entity], edges: Sequence[Edge], progress: Written | None = None
) -> tuple[int, int]:
    """Returns how many entities and edges it holds: papers and authors, and who wrote what."""
    papers = [each for each in entities if each.kind == "document" and _is_paper(each)]
    authors = _authors({each.seq: each for each in entities if each.kind in ("person", "org")}, edges)
    listed = [authors[paper.seq] for paper in papers]
    entries = (_entry(*each).encode() for each in zip(papers, _keys(papers), listed, strict=True))
    save_files({path: entries}, progress)
    return len(papers) + len({author.seq for each in listed for author in each}), sum(map(len, listed))


def _is_paper(document: Entity) -> bool:
    return document.entity_type == "paper" or "citation_key" in (document.properties or {})


def _authors(people: dict[int, Entity], edges: Sequence[Edge]) -> dict[int, list[Entity]]:
    """In order, by the paper's seq. Where merged papers bring two spellings of one author, the longer stands."""
    placed: dict[int, dict[tuple[float, str], Entity]] = defaultdict(dict)
    for number, edge in enumerate(edges):
        if edge.relation == "introduced_by" and (author := people.get(edge.target_seq)):
            position = (edge.metadata or {}).get("position")
            place = (position if isinstance(position, int) else len(edges) + number, folded(author.name.split()[-1]))
            rival = placed[edge.source_seq].get(place, author)
            placed[edge.source_seq][place] = max(rival, author, key=lambda each: len(each.name))
    return defaultdict(list, {seq: [found[place] for place in sorted(found)] for seq, found in placed.items()})


def _keys(papers: list[Entity]) -> Iterator[str]:
    taken: set[str] = set()
    for paper in papers:
        own = _NOT_IN_KEY.sub("-", str((paper.properties or {}).get("citation_key") or paper.id[:8]))
        key = own if own.lower() not in taken else next(k for n in count(2) if (k := f"{own}-{n}").lower() not in taken)
        taken.add(key.lower())
        yield key


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def _person(name: str, *, is_whole: bool = False) -> str:
    """BibTeX finds the family name in "Given von Family". Braces keep it from dividing what is one name."""
    name = _latex(name)
    if parts := not is_whole and _GENERATION.fullmatch(name):
        return f"{parts[2]}, {parts[3]}, {parts[1]}"
    return f"{{{name}}}" if is_whole or name.count(",") > 1 or "=" in name or " and " in name.lower() else name


def _entry(paper: Entity, key: str, authors: list[Entity]) -> str:
    properties = paper.properties or {}
    said = str(properties.get("entry_type", ""))
    kind = _CSL_TYPES.get(said) or (said if _NAME.fullmatch(said) else "misc")
    kind = "misc" if kind in ("comment", "string", "preamble") else kind
    names = [_person(each.name, is_whole=each.kind == "org") for each in authors]
    fields = {
        "title": f"{{{_latex(paper.name)}}}",
        "author": " and ".join(names + ["others"] * bool(names and properties.get("more_authors"))),
    }
    for name, value in properties.items():
        field = _FROM_CSL.get(name, name.lower())
        if name not in _NOT_FIELDS and _NAME.fullmatch(field) and isinstance(value, str | int | float):
            fields.setdefault(field, _value(field, str(value)))
    if "venue" in properties and not fields.keys() & {"journal", "journaltitle", "booktitle", "crossref"}:
        fields["journal" if kind == "article" else "booktitle"] = _latex(str(properties["venue"]))
    fields["abstract"] = _latex(paper.description or "")
    fields["keywords"] = _latex(("; " if any("," in tag for tag in paper.tags) else ", ").join(paper.tags))
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{kind}{{{key},\n{lines}}}\n\n"


def _value(field: str, text: str) -> str:
    if field == "editor":
        return " and ".join(map(_person, text.split("; ")))
    if field in _VERBATIM or "url" in field:
        # A backslash at the end would escape the closing brace.
        return " ".join(text.split()).translate(_IN_ADDRESS).rstrip("\\")
    return _latex(text).replace("–", "--") if field == "pages" else _latex(text)
