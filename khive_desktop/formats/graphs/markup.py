"""Reads XML a record at a time, with line numbers. Entities are never expanded, and nothing is fetched."""

import json
import math
from collections.abc import Callable, Collection, Container, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn
from xml.parsers import expat

from khive_desktop.formats.objects import put
from khive_desktop.formats.table import MAX_COLUMNS
from khive_desktop.formats.text import check_filled_size, wrong_encoding
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.values import MAX_NESTING, Json

MAX_ELEMENTS = 10_000_000

_CHUNK_BYTES = 2**20
_WHOLE_NUMBERS = frozenset({"int", "integer", "long", "short", "byte", "biginteger"})
_FRACTIONS = frozenset({"float", "double", "bigdecimal"})
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(slots=True, eq=False)
class Element:
    """`tag` is without its prefix: programs disagree on namespaces, and some leave them out."""

    tag: str
    attributes: dict[str, str]
    line: int
    parent: "Element | None"
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def named(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def descendants(self) -> Iterator["Element"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def enclosing(self, tag: str) -> "Element | None":
        return self.parent if self.parent is None or self.parent.tag == tag else self.parent.enclosing(tag)

    def as_json(self) -> Any:
        """For markup that has no meaning to us, and is kept all the same."""
        value: Json = {name: text for name, text in self.attributes.items() if not name.startswith("xml")}
        if not (value or self.children):
            return self.text
        by_tag: dict[str, list[Any]] = {}
        for child in self.children:
            by_tag.setdefault(child.tag, []).append(child.as_json())
        for tag, same in by_tag.items():
            put(value, tag, same if len(same) > 1 else same[0])
        if self.text:
            put(value, "text", self.text)
        return value


def elements(
    content: bytes, encoding: str | None, wanted: Container[tuple[str, str]], progress: Callable[[float], None]
) -> Iterator[Element]:
    """Each element whose parent's tag and own tag are `wanted`, when it ends; and last the root, without them."""
    if content.count(b"<") - content.count(b"</") > MAX_ELEMENTS:
        raise InvalidInput(f"there are more than {MAX_ELEMENTS:,} elements")
    start = len(content) - len(content.lstrip(b" \t\r\n"))
    lines_above = content.count(b"\n", 0, start)
    parser = expat.ParserCreate(encoding)
    parser.buffer_text = parser.specified_attributes = True
    opened: list[Element] = []
    ended: list[Element] = []

    def begin(name: str, attributes: dict[str, str]) -> None:
        line = parser.CurrentLineNumber + lines_above
        if len(opened) == MAX_NESTING:
            raise InvalidInput(f"line {line} is nested more than {MAX_NESTING} levels deep")
        opened.append(Element(name.rpartition(":")[2], attributes, line, opened[-1] if opened else None))

    def end(name: str) -> None:
        element = opened.pop()
        if element.parent is None or (element.parent.tag, element.tag) in wanted:
            ended.append(element)
        else:
            element.parent.children.append(element)

    def add_text(text: str) -> None:
        if opened[-1].pieces or not text.isspace():
            opened[-1].pieces.append(text)

    def refuse_entity(name: str, *details: object) -> NoReturn:
        line = parser.CurrentLineNumber + lines_above
        raise InvalidInput(f'line {line} has the XML entity "{name[:40]}", and entities are never expanded')

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = begin, end, add_text
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    for at in range(start, len(content) + 1, _CHUNK_BYTES):
        progress(at / max(len(content), 1))
        try:
            parser.Parse(content[at : at + _CHUNK_BYTES], at + _CHUNK_BYTES > len(content))
        except expat.ExpatError as error:
            where = f"line {error.lineno + lines_above}, column {error.offset + 1}"
            raise InvalidInput(f"{where} is not valid XML: {expat.ErrorString(error.code)}") from error
        except (ValueError, LookupError) as error:
            raise wrong_encoding("its declared encoding cannot be read") from error
        yield from ended
        ended.clear()


def check_defaults(defaults: Collection[str], records: int) -> None:
    if len(defaults) > MAX_COLUMNS:
        raise InvalidInput(f"more than {MAX_COLUMNS:,} attributes have defaults")
    check_filled_size(records * sum(8 + len(default) for default in defaults), "the attributes' defaults")


def typed(text: str, declared: str) -> Any:
    """Text that is not of its declared type stays text. NaN is how igraph and pandas say that there is no value."""
    declared = declared.lower()
    try:
        if declared in _WHOLE_NUMBERS:
            return whole if abs(whole := int(text)) < 2**63 else text
        if declared in _FRACTIONS:
            return None if math.isnan(number := float(text)) else number if math.isfinite(number) else text
    except ValueError:
        return text
    if declared.startswith("list"):
        return _listed(text, declared.removeprefix("list"))
    return _TRUTH.get(text.lower(), text) if declared == "boolean" else text


def _listed(text: str, declared: str) -> list[Any]:
    """Neo4j writes a list as JSON, and Gephi as `[a, b]` or `a|b`."""
    is_bracketed = text.startswith("[") and text.endswith("]")
    try:
        parts = json.loads(text, parse_int=str, parse_float=str, parse_constant=str) if is_bracketed else None
    except (ValueError, RecursionError):
        parts = [part.strip().strip("\"'") for part in text[1:-1].split(",")]
    if parts is None:
        parts = [part.strip() for part in text.split("|") if part]
    return [typed(part, declared.replace("list", "")) if isinstance(part, str) else part for part in parts]
