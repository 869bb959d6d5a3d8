"""What the two parsers share: a place among the tokens, literals, limits, and the wording of refusals."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import ClassVar, TypeVar

from khive_desktop.model.errors import QueryError
from khive_desktop.model.query.syntax import (
    MAX_CONDITIONS,
    MAX_EDGES,
    MAX_HOPS,
    MAX_VARIABLE_LENGTH,
    EdgePattern,
    Hops,
    Value,
)
from khive_desktop.model.query.tokens import Token, fault
from khive_desktop.model.readings import as_date, is_day_in_doubt
from khive_desktop.model.records import shortened

T = TypeVar("T")

_WRITES = frozenset(("CREATE", "SET", "MERGE", "DELETE", "INSERT", "LOAD", "REMOVE", "DETACH", "CLEAR", "DROP"))
_READ_ONLY = "query is read-only; to change the graph use create, update, link, merge or delete"
_MOST_DIGITS = 19


class Parser:
    #: What to say of a word that other query languages have.
    absent: ClassVar[dict[str, str]] = {
        "OFFSET": "there is no OFFSET; GQL has SKIP",
        "OPTIONAL": "there are no optional patterns",
        "FILTER": "there is no FILTER; GQL has conditions",
        "NULL": "null is only for IS NULL and IS NOT NULL",
        "MINUS": "there are no negative patterns",
    }

    def __init__(self, text: str, tokens: Sequence[Token]) -> None:
        self.text = text
        self._tokens = [*tokens, Token("end", "", len(text.rstrip()))]
        self._place = 0
        self._conditions = 0

    @property
    def next(self) -> Token:
        return self._tokens[self._place]

    def ahead(self, steps: int) -> Token:
        return self._tokens[min(self._place + steps, len(self._tokens) - 1)]

    def advance(self) -> Token:
        self._place += 1
        return self._tokens[self._place - 1]

    def accept(self, keyword: str) -> bool:
        if found := self.next.keyword == keyword:
            self.advance()
        return found

    def expect(self, *keywords: str) -> None:
        for keyword in keywords:
            if not self.accept(keyword):
                raise self.unexpected(keyword if keyword.isalpha() else f"'{keyword}'")

    def name(self, wanted: str) -> Token:
        if self.next.kind not in ("word", "quoted") or not self.next.value:
            raise self.unexpected(wanted)
        return self.advance()

    def new_variable(self) -> Token:
        """Its name is repeated in each key of each row."""
        if len(self.next.value) > MAX_VARIABLE_LENGTH:
            raise self.invalid(self.next, f"a variable's name has at most {MAX_VARIABLE_LENGTH} characters")
        return self.advance()

    def separated(self, separator: str, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(separator):
            items.append(item())
        return items

    def keys_after(self, field: Token) -> tuple[str, ...]:
        keys = []
        while field.value in ("properties", "metadata") and self.accept("."):
            keys.append(self.name("a property's key").value)
        return tuple(keys)

    def literal(self) -> tuple[Value, Token]:
        if self.next.kind == "string":
            return self.next.value, self.advance()
        if self.next.keyword in ("TRUE", "FALSE"):
            return self.next.keyword == "TRUE", self.advance()
        if self.next.keyword == "DATE" and self.ahead(1).kind == "string":
            return self._date()
        if self.next.kind != "number":
            raise self.unexpected("a string in quotes, a number, true or false")
        token = self.advance()
        if self.next.offset == token.end and self.next.text[:1] in ("e", "E"):
            raise self.invalid(self.next, "a number cannot have an exponent")
        if "." not in token.text:
            return self._integer(token), token
        if not math.isfinite(decimal := float(token.text)):
            raise self.invalid(token, "this number is too large")
        return decimal, token

    def _date(self) -> tuple[Value, Token]:
        start, written = self.advance(), self.advance()
        if not (date := as_date(written.value)) or is_day_in_doubt(written.value):
            raise self.invalid(written, 'DATE takes a date such as "2018", "2018-03" or "2018-03-04"')
        return date, self.since(start)

    def count(self) -> int:
        if self.next.kind != "number" or not self.next.text.isdigit():
            raise self.unexpected("a whole number, 0 or more")
        return self._integer(self.advance())

    def _integer(self, token: Token) -> int:
        digits = token.text.lstrip("-0") or "0"
        sign = -1 if token.text.startswith("-") else 1
        if len(digits) > _MOST_DIGITS or not -(2**63) <= sign * int(digits) < 2**63:
            raise self.invalid(token, "this integer does not fit in 64 bits")
        return sign * int(digits)

    def hops(self, start: Token, least: int, most: int) -> Hops:
        at = self.since(start)
        if least == 0:
            raise self.unsupported(at, "a path of zero hops; it takes at least 1")
        if not least <= most <= MAX_HOPS:
            raise self.invalid(at, f"hops run from 1 to {MAX_HOPS}, the smaller number first")
        return Hops(least, most)

    def count_condition(self) -> None:
        self._conditions += 1
        if self._conditions > MAX_CONDITIONS:
            raise self.invalid(self.next, f"a query has at most {MAX_CONDITIONS} conditions; IN takes a long list")

    def check_edges(self, edges: Sequence[EdgePattern]) -> None:
        if len(edges) > MAX_EDGES:
            raise self.invalid(edges[MAX_EDGES].at, f"a pattern has at most {MAX_EDGES} edges")
        if len(edges) > 1 and (long := next((edge for edge in edges if edge.hops), None)):
            raise self.unsupported(long.at, "a variable-length edge must be the only edge of its pattern")

    def finish(self, wanted: str) -> None:
        if self.next.kind != "end":
            raise self.unexpected(wanted)

    def since(self, start: Token) -> Token:
        """All that has been read from `start` on, as one place."""
        return start._replace(text=self.text[start.offset : self._tokens[self._place - 1].end])

    def invalid(self, at: Token, cause: str) -> QueryError:
        return fault(self.text, at, "parse error", cause)

    def unsupported(self, at: Token, cause: str) -> QueryError:
        """A write is refused as a write, whatever else is wrong before it."""
        return self._write() or fault(self.text, at, "unsupported feature", cause)

    def unexpected(self, wanted: str) -> QueryError:
        found = self.next
        if found.kind == "unclosed":
            return self.invalid(found, f"the {found.text[0]} that opens this is never closed")
        seen = "the end" if found.kind == "end" else f"'{shortened(found.text, 24)}'"
        return self._write() or self.invalid(found, self.absent.get(found.keyword, f"expected {wanted}, found {seen}"))

    def _write(self) -> QueryError | None:
        """In `(set)`, `n.set`, `:set` and `set.name` the word is only a name."""
        rest = [self._tokens[-1], *self._tokens][self._place :]
        for (before, token), (_, after) in pairwise(pairwise(rest)):
            is_name = before.keyword in (".", ":", "(", "[", ",", "RETURN", "AS", "BY") or after.keyword in (".", ":")
            if token.keyword in _WRITES and not is_name:
                return fault(self.text, token, "unsupported feature", f"{token.keyword} is a write, and {_READ_ONLY}")
        return None
