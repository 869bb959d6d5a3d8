"""The request language: text in, operations out. Nothing here runs a verb."""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from khive_desktop.model.errors import InvalidInput, ParseError
from khive_desktop.model.values import MAX_NESTING, SURROGATE

_LONGEST_VERB = 128
MAX_OPERATIONS = 100
MAX_REQUEST_BYTES = 2**20
# An operation that repeats `$prev` doubles its result, so an unbounded chain would grow exponentially.
MAX_SUBSTITUTED_BYTES = 16 * 2**20

_ENVELOPE_ARGUMENTS = ("presentation", "presentation_per_op")
_CONSTANTS = {"true": True, "false": False, "null": None}
_DECODERS = {True: json.JSONDecoder(strict=True), False: json.JSONDecoder(strict=False)}

_SPACE = re.compile(r"[ \t\r\n]*")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_DOTTED_NAME = re.compile(rf"{_NAME.pattern}(?:\.{_NAME.pattern})*+")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_STEP = re.compile(r"\.(\w+)|\[([0-9]{1,18})\]")
_REFERENCE = re.compile(r"\$prev(?:\.\w+|\[[0-9]{1,18}\])*+")
_JSON_FORM = re.compile(r"[ \t\r\n]*+\[?[ \t\r\n]*+\{")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(frozen=True, slots=True)
class Prev:
    """A part of the previous operation's result. `path` holds field names and array indexes."""

    path: tuple[str | int, ...] = ()

    def __str__(self) -> str:
        return "$prev" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)


@dataclass(frozen=True, slots=True)
class Operation:
    verb: str
    args: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Request:
    operations: tuple[Operation, ...]
    is_chain: bool = False


def parse(ops: str) -> Request:
    """Raises `ParseError`, whose `details["position"]` is the offset of the fault in `ops`."""
    if len(ops) > MAX_REQUEST_BYTES or len(ops.encode(errors="surrogatepass")) > MAX_REQUEST_BYTES:
        raise ParseError(f"the request is larger than {MAX_REQUEST_BYTES >> 20} MiB", position=0)
    return _Parser(ops).request()


def substitute(args: dict[str, Any], previous_result: Any) -> dict[str, Any]:
    """`args` with each `Prev` replaced by a copy of what it names in `previous_result`."""
    room = MAX_SUBSTITUTED_BYTES

    def fill(value: Any) -> Any:
        nonlocal room
        if isinstance(value, dict):
            return {key: fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return [fill(item) for item in value]
        if not isinstance(value, Prev):
            return value
        encoded = orjson.dumps(_resolve(value, previous_result))
        room -= len(encoded)
        if room < 0:
            raise InvalidInput(f"the values taken from $prev come to more than {MAX_SUBSTITUTED_BYTES >> 20} MiB")
        return orjson.loads(encoded)

    return {name: fill(value) for name, value in args.items()}


def _resolve(reference: Prev, result: Any) -> Any:
    def refusal(why: str) -> InvalidInput:
        fields = json.dumps(sorted(result) if isinstance(result, dict) else [], ensure_ascii=False)
        hint = f" (the result is an array of {len(result)}: start with $prev[0])" if isinstance(result, list) else ""
        return InvalidInput(f"{reference} {why}. Available top-level fields: {fields}{hint}")

    if not reference.path and isinstance(result, dict | list):
        raise refusal("is a whole object or array; name a part of it")
    value = result
    for step in reference.path:
        if isinstance(step, int):
            if not (isinstance(value, list) and step < len(value)):
                raise refusal(f"does not resolve: there is no item [{step}]")
        elif not (isinstance(value, dict) and step in value):
            raise refusal(f'does not resolve: there is no field "{step}"')
        value = value[step]
    return value


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._is_json = _JSON_FORM.match(text) is not None
        self._is_chain = False
        self._operations: list[Operation] = []

    def request(self) -> Request:
        if found := _CONTROL.search(self._text) or SURROGATE.search(self._text):
            raise self._error(f"the character U+{ord(found[0]):04X} is not allowed", found.start())
        if not self._peek():
            raise self._error("the request is empty")
        read = self._json_operation if self._is_json else self._call
        if self._take("["):
            if self._peek() == "]":
                raise self._error("the batch is empty")
            for _ in self._items("]"):
                self._add(read)
                self._refuse_mixing("|")
            self._refuse_mixing("|")
        else:
            self._add(read)
            while not self._is_json and self._take("|"):
                self._is_chain = True
                self._add(read)
            self._refuse_mixing(",")
        if self._peek():
            raise self._expected("the end of the request")
        return Request(tuple(self._operations), self._is_chain)

    def _refuse_mixing(self, separator: str) -> None:
        if self._peek() == separator:
            raise self._error("write a batch as [a(), b()] and a chain as a() | b(); ',' and '|' cannot be mixed")

    def _add(self, read: Callable[[], Operation]) -> None:
        self._peek()
        if len(self._operations) == MAX_OPERATIONS:
            raise self._error(f"a request holds at most {MAX_OPERATIONS} operations")
        self._operations.append(read())

    def _call(self) -> Operation:
        start = self._at
        verb = self._verb(self._token(_DOTTED_NAME, "a verb")[0], start)
        self._require("(")
        return Operation(verb, self._arguments(lambda: self._token(_NAME, "an argument as name=value")[0], "=", ")"))

    def _json_operation(self) -> Operation:
        start = self._at
        verb: str | None = None
        args: dict[str, Any] | None = None
        self._require("{")
        for key_at in self._items("}"):
            key = self._string()
            self._require(":")
            if key == "tool" and verb is None:
                verb = self._verb(self._string(), key_at)
            elif key == "args" and args is None:
                self._require("{")
                args = self._arguments(self._string, ":", "}")
            else:
                raise self._error('an operation has the keys "tool" and "args", once each', key_at)
        if verb is None:
            raise self._error('the operation has no "tool"', start)
        return Operation(verb, args or {})

    def _verb(self, name: str, at: int) -> str:
        if name.count(".") > 1 or not _DOTTED_NAME.fullmatch(name):
            raise self._error("a verb is a name with at most one dot, such as stats or gtd.next", at)
        # Even an unknown one goes into the audit log.
        if len(name) > _LONGEST_VERB:
            raise self._error(f"a verb has at most {_LONGEST_VERB} characters", at)
        return name

    def _arguments(self, read_name: Callable[[], str], binder: str, closer: str) -> dict[str, Any]:
        args: dict[str, Any] = {}
        for start in self._items(closer):
            name = read_name()
            if name in args:
                raise self._error(f"the argument {name[:80]} is repeated", start)
            if name in _ENVELOPE_ARGUMENTS:
                raise self._error(f"{name} is an argument of the request, not of a verb", start)
            self._require(binder)
            args[name] = self._value(MAX_NESTING)
        return args

    def _value(self, levels: int) -> Any:
        first = self._peek()
        start = self._at
        if first == '"':
            return self._text_or_reference(self._string(), start)
        if first in ("[", "{"):
            if levels == 0:
                raise self._error(f"a value is nested more than {MAX_NESTING} levels deep")
            self._at += 1
            if first == "[":
                return [self._value(levels - 1) for _ in self._items("]")]
            return {self._key(): self._value(levels - 1) for _ in self._items("}")}
        if first == "$":
            return self._reference(self._token(_REFERENCE, "$prev")[0], start)
        if (word := _NAME.match(self._text, start)) and word[0] in _CONSTANTS:
            self._at = word.end()
            return _CONSTANTS[word[0]]
        return self._number()

    def _key(self) -> str:
        key = self._string()
        self._require(":")
        return key

    def _number(self) -> int | float:
        found = self._token(_NUMBER, "a JSON value (text needs double quotes)")
        if found[1] or found[2]:
            if not math.isfinite(number := float(found[0])):
                raise self._error("the number is too large", found.start())
            return number
        if len(found[0]) > 20 or not -(2**63) <= int(found[0]) < 2**63:
            raise self._error("the integer does not fit in 64 bits", found.start())
        return int(found[0])

    def _string(self) -> str:
        if self._peek() != '"':
            raise self._expected("text in double quotes")
        start = self._at
        try:
            text, self._at = _DECODERS[self._is_json].raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            raise self._error(error.msg[0].lower() + error.msg[1:].removesuffix(" at"), error.pos) from None
        if SURROGATE.search(text):
            raise self._error("the text holds half of a surrogate pair", start)
        return str(text)

    def _text_or_reference(self, text: str, at: int) -> str | Prev:
        if not _REFERENCE.fullmatch(text.lstrip("\\")):
            return text
        return text[1:] if text[0] == "\\" else self._reference(text, at)

    def _reference(self, text: str, at: int) -> Prev:
        if not self._is_chain:
            raise self._error(r'$prev is allowed only in a chain, after a "|" (for the text, write "\\$prev")', at)
        return Prev(tuple(name or int(index) for name, index in _STEP.findall(text)))

    def _items(self, closer: str) -> Iterator[int]:
        """Yields the start of each comma-separated item, for the caller to read, and consumes `closer`."""
        if self._take(closer):
            return
        while True:
            self._peek()
            yield self._at
            if self._take(closer):
                return
            if not self._take(","):
                raise self._expected(f"',' or '{closer}'")

    def _peek(self) -> str:
        """Moves past white space and gives the next character, or "" at the end."""
        if space := _SPACE.match(self._text, self._at):
            self._at = space.end()
        return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> bool:
        found = self._peek() == character
        self._at += found
        return found

    def _require(self, character: str) -> None:
        if not self._take(character):
            raise self._expected(f"'{character}'")

    def _token(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        if not (found := pattern.match(self._text, self._at)):
            raise self._expected(what)
        self._at = found.end()
        return found

    def _expected(self, what: str) -> ParseError:
        rest = self._text[self._at : self._at + 16]
        return self._error(f"expected {what} but found {repr(rest) if rest else 'the end'}")

    def _error(self, reason: str, at: int | None = None) -> ParseError:
        at = self._at if at is None else at
        line, column = self._text.count("\n", 0, at) + 1, at - self._text.rfind("\n", 0, at)
        return ParseError(f"{reason} at line {line}, column {column}", position=at)
