"""The words and signs that both languages are made of. Any text can be split, so that an editor can colour it."""

import re
from typing import Literal, NamedTuple

from khive_desktop.model.errors import QueryError

Problem = Literal["parse error", "validation error", "unsupported feature"]

# A quote is written twice to stand for itself. A backslash is an ordinary character.
_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"]|"")*+"|'(?:[^']|'')*+')
    |(?P<quoted>`(?:[^`]|``)*+`)
    |(?P<unclosed>["'`].*)
    |(?P<number>-?[0-9]+(?:\.[0-9]+)?)
    |(?P<word>[^\W\d]\w*)
    |(?P<variable>\?\w+)
    |(?P<sign><=|>=|!=|<>|==|\.\.|\S)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """`kind` is a group of the pattern above, or "end"."""

    kind: str
    text: str
    offset: int

    @property
    def end(self) -> int:
        return self.offset + len(self.text)

    @property
    def keyword(self) -> str:
        """A word in capitals, or a sign."""
        return self.text.upper() if self.kind in ("word", "sign") and self.text.isascii() else ""

    @property
    def value(self) -> str:
        """Without its quotes or question mark."""
        if self.kind in ("string", "quoted"):
            return self.text[1:-1].replace(self.text[0] * 2, self.text[0])
        return self.text[1:] if self.kind == "variable" else self.text


def tokens_of(text: str) -> list[Token]:
    return [Token(found.lastgroup or "", found[0], found.start()) for found in _TOKEN.finditer(text)]


def as_string(text: str) -> str:
    """The literal whose value is `text`."""
    return '"' + text.replace('"', '""') + '"'


def as_name(text: str) -> str:
    """A kind, relation or key as it is written in a query."""
    return text if re.fullmatch(r"[^\W\d]\w*", text) else "`" + text.replace("`", "``") + "`"


def fault(text: str, at: Token, problem: Problem, cause: str) -> QueryError:
    """Offsets count characters from 0; lines and columns count from 1."""
    line, column = text.count("\n", 0, at.offset) + 1, at.offset - text.rfind("\n", 0, at.offset)
    place = {"offset": at.offset, "length": len(at.text), "line": line, "column": column}
    return QueryError(f"{problem} at line {line}, column {column}: {cause}", field="query", cause=cause, **place)
