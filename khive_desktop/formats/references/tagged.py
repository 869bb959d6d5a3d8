"""Finds the records of a format that starts each field's line with a tag: RIS, PubMed's, and Web of Science's."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from khive_desktop.formats.records import FileRows, ReadOptions, reported
from khive_desktop.formats.references.library import Library
from khive_desktop.formats.references.reference import Reference
from khive_desktop.formats.table import MAX_CHARACTERS
from khive_desktop.formats.text import naming, read_foreign_text, with_plain_line_ends
from khive_desktop.model.errors import InvalidInput

#: A record's tags and values, in the file's order. A value that runs over several lines keeps its line breaks.
Tagged = list[tuple[str, str]]


@dataclass(frozen=True)
class TaggedFormat:
    """`line` matches a field's tag and value. A record starts at the tag `first`, and ends at ER or the next start."""

    line: re.Pattern[str]
    first: str
    reference: Callable[[Tagged], Reference]
    when_empty: str

    def read(self, path: Path, options: ReadOptions) -> list[FileRows]:
        text, encoding = read_foreign_text(path, options.encoding)
        library = Library(path, options, encoding)
        with naming(path):
            lines = with_plain_line_ends(text).split("\n")
            for number, fields in self._records(reported(enumerate(lines, 1), len(lines), options.progress)):
                library.read(number, partial(self._reference, fields))
            if not (library.papers.nodes or library.papers.problems):
                raise InvalidInput(self.when_empty)
        return library.sheets()

    def _reference(self, fields: list[tuple[str, list[str]]]) -> Reference:
        tagged = [(tag, "\n".join(lines).strip()) for tag, lines in fields]
        if any(len(value) > MAX_CHARACTERS for _, value in tagged):
            raise InvalidInput(f"a field is longer than {MAX_CHARACTERS:,} characters")
        return self.reference([(tag, value) for tag, value in tagged if value])

    def _records(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, list[tuple[str, list[str]]]]]:
        start = 0
        fields: list[tuple[str, list[str]]] = []
        for number, line in lines:
            # Files that were joined have a byte order mark where each began.
            found = self.line.match(line.lstrip("\ufeff"))
            if not found:
                if fields and line.strip():
                    fields[-1][1].append(line.strip())
                continue
            tag = found[1]
            if tag == "ER" or (tag == self.first and any(earlier == tag for earlier, _ in fields)):
                if fields:
                    yield start, fields
                fields = []
            if tag != "ER":
                start = start if fields else number
                fields.append((tag, [found[2].strip()]))
        if fields:
            yield start, fields


class Values:
    """A record's values by their tags. Each is taken once, so that what is left can be kept under its tag."""

    def __init__(self, tagged: Tagged) -> None:
        self.left: dict[str, list[str]] = {}
        for tag, value in tagged:
            self.left.setdefault(tag, []).append(value)

    def all(self, *tags: str) -> list[str]:
        return [value for tag in tags for value in self.left.pop(tag, ())]

    def first(self, *tags: str) -> str:
        """The values of the first of these tags that the record has, as one line."""
        return one_line(next((self.left.pop(tag) for tag in tags if tag in self.left), []))

    def rest(self, prefix: str) -> dict[str, str]:
        return {f"{prefix}_{tag.lower()}": one_line(values) for tag, values in self.left.items()}


def one_line(values: list[str]) -> str:
    return "; ".join(dict.fromkeys(" ".join(value.split()) for value in values))
