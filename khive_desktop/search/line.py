"""A search as a person types it: words, `"phrases"`, `-word` and `name:value`."""

import re
from typing import NamedTuple

from khive_desktop.model.text import words_of

_QUOTED = r"""["“„]([^"“”]*)["”“]"""
_TERM = re.compile(
    rf"""(-(?=[\w"“„]))?(?:(?:([^\W\d][\w-]*)|{_QUOTED}):(?![/:\\]))?(?:{_QUOTED}|((?<=:)"[^"]*$|\S*))"""
)
#: With nothing after the colon, these are still being typed. Any other such word is just a word.
FILTER_NAMES = ("kind", "tag", "author", "year")


class Unfinished(NamedTuple):
    """A `kind:` or `tag:` at the very end of the line, which starts at `place`."""

    name: str
    value: str
    place: int


class Term(NamedTuple):
    """What a record must have, or must not. With no `name`, the `value` is words in a row."""

    name: str
    value: str
    is_excluded: bool = False


class Typed(NamedTuple):
    """The `words` find and rank. A record must be of the last `kind` named, and meet all the `terms`."""

    words: str
    kind: str = ""
    terms: tuple[Term, ...] = ()
    unfinished: Unfinished | None = None

    @classmethod
    def parse(cls, line: str) -> "Typed":
        words, kind, terms, unfinished = list[str](), "", list[Term](), None
        for found in (each for each in _TERM.finditer(line) if each[0]):
            minus, plain_name, quoted_name, quoted, plain = found.groups("")
            name, value = (plain_name or quoted_name).lower(), quoted or plain.lstrip('"')
            if name in ("kind", "tag") and found.end() == len(line):
                unfinished = Unfinished(name, value, found.start() + len(minus))
            if name == "kind" and not minus:
                kind = value.lower() or kind
            elif (name and value) or (not name and (minus or quoted) and words_of(value)):
                terms.append(Term(name, value, bool(minus)))
                words += [] if name or minus else [value]
            elif name not in FILTER_NAMES:
                words.append(found[0])
        return cls(" ".join(" ".join(words).split()), kind, tuple(terms), unfinished)

    @property
    def is_filtered(self) -> bool:
        return bool(self.kind or self.terms)

    @property
    def phrase(self) -> str:
        """The first that it asks for, if any."""
        return next((term.value for term in self.terms if not term.name and not term.is_excluded), "")


def written(name: str, value: str) -> str:
    return f'{name}:"{value}"' if len(value.split()) > 1 else f"{name}:{value}"
