"""Reads BibTeX and BibLaTeX."""

import logging
import re
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.model import Block, Entry, ExplicitComment, ImplicitComment, ParsingFailedBlock, Preamble, String

from khive_desktop.formats.latex import check_depth, plain_text
from khive_desktop.formats.papers import Library, spelling
from khive_desktop.formats.records import FileRows, ReadOptions, reported
from khive_desktop.formats.table import MAX_CHARACTERS
from khive_desktop.formats.text import check_filled_size, naming, read_foreign_text, with_plain_line_ends
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted
from khive_desktop.model.values import Json

# Its warnings would quote the user's text; each is reported as a problem instead.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

_MONTHS = "january february march april may june july august september october november december"
_VERBATIM = frozenset({"url", "doi", "file", "eprint", "pdf", "crossref", "xref", "ids"})
_VENUES = ("journal", "journaltitle", "booktitle")
# An entry or a field that is commented out. Any other line that starts with % may be part of an abstract.
_COMMENT_LINE = re.compile(r"^[ \t]*+%[ \t%]*+(?:@\w+[ \t]*[{(]|[\w-]+[ \t]*=).*", re.MULTILINE)
_STRAY_FIELD = re.compile(r'^[ \t,]*+\w++[ \t]*=[ \t]*[{"]', re.MULTILINE)
_WORD = re.compile(r'[^\s#{}"]+')
_MARK = re.compile(r'\\.|[{}"]', re.DOTALL)
_JOINT = re.compile(r"\s*(?:#\s*|\Z)")
_ESCAPED = re.compile(r"\{?\\([_%&#$~])\}?")
_OTHERS = re.compile(r"\s(?:and\s+\{?others\}?|(?:and\s+)?\{?et al\.?\}?)\Z", re.IGNORECASE)
_YEAR = re.compile(r"[0-9]{4}")


def read_bibtex(path: Path, options: ReadOptions) -> list[FileRows]:
    text, encoding = read_foreign_text(path, options.encoding)
    library = Library(path, options)
    with naming(path):
        blocks = parse_string(_COMMENT_LINE.sub("", with_plain_line_ends(text)), parse_stack=[]).blocks
        entries = _entries(blocks, library.papers)
        if not (entries or library.papers.problems):
            raise InvalidInput("there are no BibTeX entries, such as @article{key, title = {…}}")
        keys = {entry.key.lower(): (entry.key, _heritage(fields)) for entry, fields in reversed(entries)}
        containers = filter(None, (keys.get(fields.get("crossref", "").lower()) for _, fields in entries))
        check_filled_size(sum(len(value) for _, given in containers for value in given.values()), "its crossrefs")
    for entry, fields in reported(entries, len(entries), options.progress, every=200):
        line = _line(entry)
        container, inherited = keys.get(fields.get("crossref", "").lower(), (fields.get("crossref"), {}))
        try:
            key = library.add(line, entry.key or None, _paper(entry, fields, inherited), _authors(fields))
        except InvalidInput as error:
            library.papers.leave_out(line, error.reason, "entities")
            continue
        if container:
            library.add_crossref(line, key, container)
    if settings := sum(isinstance(block, ExplicitComment | Preamble) for block in blocks):
        library.papers.warnings.append(f"{path.name}: {counted(settings, '@comment or @preamble block')} passed over")
    library.papers.encoding = encoding
    return library.sheets()


def _line(block: Block) -> int:
    return (block.start_line or 0) + 1


def _entries(blocks: list[Block], papers: FileRows) -> list[tuple[Entry, dict[str, str]]]:
    """Each sound entry with its fields, which are still LaTeX. The others become problems."""
    macros = {month[:3]: month.capitalize() for month in _MONTHS.split()}
    entries, expanded = [], 0
    for each in blocks:
        # A repeated key or field is no fault of syntax, and the library hands over the block all the same.
        block = (each.ignore_error_block if isinstance(each, ParsingFailedBlock) else None) or each
        try:
            if isinstance(block, ParsingFailedBlock):
                cause = getattr(block.error, "abort_reason", None) or block.error
                raise InvalidInput(f"the entry is malformed: {str(cause).strip()[:200]}")
            if isinstance(block, ImplicitComment) and _STRAY_FIELD.search(block.comment):
                # To BibTeX they are a comment, but it is more likely that a stray brace has ended an entry early.
                papers.warnings.append(
                    f"{papers.path.name}, line {_line(block)}: fields outside any entry were passed over"
                )
            elif isinstance(block, String):
                macros[block.key.lower()] = value = _value(block.value, macros)
                expanded += len(value)
            elif isinstance(block, Entry):
                entries.append((block, fields := _fields(block, macros)))
                expanded += sum(map(len, fields.values()))
        except InvalidInput as error:
            if isinstance(block, String):
                papers.warnings.append(f"{papers.path.name}, line {_line(block)}: in a @string, {error.reason}")
            else:
                papers.leave_out(_line(block), error.reason, "entities")
        check_filled_size(expanded, "its macros")
    return entries


def _fields(entry: Entry, macros: dict[str, str]) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    length = 0
    for field in entry.fields:
        name = field.key.lower()
        if not _WORD.fullmatch(name):
            raise InvalidInput(f'the entry is malformed: "{" ".join(name.split())[:40]}" is not a field\'s name')
        if value := _value(field.value, macros).strip():
            # Some programs repeat a field for each keyword or author.
            if (said := values.setdefault(name, [])) != [value]:
                said.append(value)
            check_filled_size(length := length + len(value), "its macros")
    return {name: (" and " if name in ("author", "editor") else ", ").join(said) for name, said in values.items()}


def _value(written: str, macros: dict[str, str]) -> str:
    """Joins the parts of `"text" # macro # {text}`."""
    parts: list[str] = []
    written, at, length = written.strip(), 0, 0
    check_depth(written)
    while at < len(written):
        if word := _WORD.match(written, at):
            if not (word[0].isdecimal() or word[0].lower() in macros or word[0].lower() in _MONTHS.split()):
                raise InvalidInput(f'the macro "{word[0][:40]}" is not defined')
            part, at = macros.get(word[0].lower(), word[0]), word.end()
        else:
            end = _closing(written, at)
            part, at = written[at + 1 : end], end + 1
        if (length := length + len(part)) > MAX_CHARACTERS:
            raise InvalidInput(f"a field is longer than {MAX_CHARACTERS:,} characters")
        parts.append(part)
        if not (joint := _JOINT.match(written, at)):
            raise InvalidInput(f'the entry is malformed: a comma is missing before "{written[at:].split()[0][:40]}"')
        at = joint.end()
    return "".join(parts)


def _closing(written: str, start: int) -> int:
    closer, depth = "}" if written[start] == "{" else '"', 0
    for mark in _MARK.finditer(written, start + 1):
        if mark[0] == closer and depth == 0:
            return mark.start()
        depth += (mark[0] == "{") - (mark[0] == "}")
    raise InvalidInput("the entry is malformed: a brace or quote is never closed")


def _heritage(fields: dict[str, str]) -> dict[str, str]:
    """What an entry passes on to those that `crossref` it."""
    own = {name: fields[name] for name in ("year", "date", *_VENUES) if name in fields}
    return {"booktitle": fields.get("title", "")} | own


def _paper(entry: Entry, fields: dict[str, str], inherited: dict[str, str]) -> Json:
    paper: Json = {"citation_key": entry.key} if entry.key else {}
    paper |= {name: _text(name, value) for name, value in fields.items() if name != "author"}
    paper["entry_type"] = entry.entry_type.lower()
    if "editor" in fields:
        paper["editor"] = "; ".join(_people(fields["editor"]))
    if _OTHERS.search(fields.get("author", "")[-40:]):
        paper["more_authors"] = True
    known = inherited | fields
    if year := _YEAR.search(known.get("year") or known.get("date", "")):
        paper.setdefault("year", year[0])
    if venue := next(filter(None, map(known.get, _VENUES)), None):
        # In BibLaTeX, a venue is where a conference took place.
        if "venue" in paper:
            paper["event_place"] = paper["venue"]
        paper["venue"] = plain_text(venue)
    if "eprint" in paper and "arxiv" in (fields.get("eprinttype") or fields.get("archiveprefix", "")).lower():
        paper.setdefault("source", f"arxiv:{paper['eprint']}")
    elif "url" in paper:
        paper.setdefault("source", f"url:{paper['url']}")
    return paper


def _text(name: str, value: str) -> str:
    if name not in _VERBATIM and "url" not in name:
        return plain_text(value)
    return value if name in ("file", "pdf") else _ESCAPED.sub(r"\1", value).removeprefix("\\url").strip("{}")


def _people(names: str) -> list[str]:
    """Each as "Given von Family Jr", whichever of BibTeX's three forms it has."""
    people = []
    for name in split_multiple_persons_names(" ".join(names.split())):
        if "=" in name:
            # BibLaTeX's `family=Berg, given=Jan, prefix=van den`
            said = dict(re.findall(r"\b(\w++) ?= ?([^,]*)", name))
            words = [said.get(part, "") for part in ("given", "prefix", "family", "suffix")]
        else:
            parts = parse_single_name_into_parts(name, strict=False)
            words = [*parts.first, *parts.von, *parts.last, *parts.jr]
        people.append(spelling(plain_text(" ".join(words).strip() or name)))
    return list(filter(None, people))


def _authors(fields: dict[str, str]) -> list[str]:
    return _people(_OTHERS.sub("", " ".join(fields.get("author", "").split())))
