"""Obsidian's JSON Canvas 1.0: cards on a board, and arrows between them."""

import re
from pathlib import Path
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from khive_desktop.formats.text import naming, parse_json, read_text, refuse_escaped_nul
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.markings import Marking

SUFFIX = ".canvas"
MOST_CARDS = 5000
MOST_ARROWS = 50_000
#: A canvas's pixels to a unit of the map, and the card that a node gets.
UNIT = 280
CARD_WIDTH, CARD_HEIGHT = 220, 70
#: Starts the id of an arrow that a view has worked out, and that is no edge.
TIE = "shared-"

# Red, orange, yellow, green, cyan and purple, as the map has them.
_PRESETS = {"1": "#d5483f", "2": "#e0742a", "3": "#b98a0c", "4": "#2c9c50", "5": "#1693bd", "6": "#8e5ad0"}
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~$%=^&]|^[-+]|(?<=\d)[.)](?= )", re.MULTILINE)
_UNMARKING = re.compile(
    r"\\([!-/:-@\[-`{-~])|^#{1,6} +|\*\*|==|!?\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]|\[([^\[\]]*)\]\([^()]*\)",
    re.MULTILINE,
)

_Pixels = Annotated[float, Field(gt=-1e9, lt=1e9)]


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, populate_by_name=True)


class Card(_Part):
    """Its `type` is text, file, link or group. `kind` is ours, and says that a text card is an entity of that kind."""

    id: str
    type: str
    x: _Pixels
    y: _Pixels
    width: Annotated[_Pixels, Field(ge=0)]
    height: Annotated[_Pixels, Field(ge=0)]
    color: str | None = None
    text: str | None = None
    file: str | None = None
    url: str | None = None
    label: str | None = None
    kind: str | None = Field(None, alias="khiveKind")

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x + self.width / 2) / UNIT, (self.y + self.height / 2) / UNIT

    @property
    def words(self) -> str:
        """Without the commonest marks of Markdown."""
        return _UNMARKING.sub(lambda found: "".join(found.groups("")), self.text or "").strip()

    def as_marking(self) -> Marking:
        colour = _PRESETS.get(self.color or "", self.color or "")
        colour = colour if re.fullmatch("#[0-9a-fA-F]{6}", colour) else ""
        x, y = self.x / UNIT, self.y / UNIT
        if self.type == "group":
            title = (self.label or "").strip() or "Group"
            return Marking("frame", title, x, y, self.width / UNIT, self.height / UNIT, colour)
        return Marking("text", self.words, x, y, colour=colour)


class Arrow(_Part):
    id: str = ""
    source: str = Field(alias="fromNode")
    target: str = Field(alias="toNode")
    source_side: str | None = Field(None, alias="fromSide")
    target_side: str | None = Field(None, alias="toSide")
    source_end: str | None = Field(None, alias="fromEnd")
    target_end: str | None = Field(None, alias="toEnd")
    label: str | None = None

    @property
    def ends(self) -> tuple[str, str]:
        """In the direction in which it points."""
        is_reversed = (self.source_end, self.target_end) == ("arrow", "none")
        return (self.target, self.source) if is_reversed else (self.source, self.target)


class Board(_Part):
    nodes: list[Card] = Field([], max_length=MOST_CARDS)
    edges: list[Arrow] = Field([], max_length=MOST_ARROWS)


def read_canvas(path: Path) -> Board:
    text = read_text(path, "utf-8")
    refuse_escaped_nul(text, path.name)
    given = parse_json(text, path.name) if text.strip() else {}
    with naming(path):
        try:
            orjson.dumps(given)
            board = Board.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            place = " ".join(str(part + 1) if isinstance(part, int) else part for part in first["loc"])
            raise InvalidInput(f"it is not a JSON Canvas ({place or 'the top'}: {first['msg']})") from None
        except orjson.JSONEncodeError as error:
            raise InvalidInput(f"it is not a JSON Canvas ({error})") from None
        if not board.nodes:
            raise InvalidInput("it has no cards")
        if len({card.id for card in board.nodes}) < len(board.nodes):
            raise InvalidInput("two of its cards have the same id")
    return board


def card_at(card_id: str, centre: tuple[float, float], colour: str, *, text: str, **more: Any) -> Card:
    """A text card, unless a `file` is given."""
    x, y = centre[0] * UNIT - CARD_WIDTH / 2, centre[1] * UNIT - CARD_HEIGHT / 2
    content = {"type": "file"} if more.get("file") else {"type": "text", "text": _escaped(text)}
    return Card(id=card_id, x=x, y=y, width=CARD_WIDTH, height=CARD_HEIGHT, color=colour, **content | more)


def card_of(card_id: str, marking: Marking) -> Card:
    common: dict[str, Any] = {"x": marking.x * UNIT, "y": marking.y * UNIT, "color": marking.colour or None}
    if marking.is_frame:
        width, height = marking.width * UNIT, marking.height * UNIT
        return Card(id=card_id, type="group", label=marking.text, width=width, height=height, **common)
    lines = sum(1 + len(line) // 34 for line in marking.text.splitlines())
    return Card(id=card_id, type="text", text=_escaped(marking.text), width=320, height=36 + 26 * lines, **common)


def arrow_between(arrow_id: str, source: Card, target: Card, label: str, *, is_mutual: bool) -> Arrow:
    right, down = target.x - source.x, target.y - source.y
    sides = ("left", "right") if abs(right) > abs(down) else ("top", "bottom")
    onward = max(right, down, key=abs) > 0
    ends = {"fromNode": source.id, "toNode": target.id, "fromSide": sides[onward], "toSide": sides[not onward]}
    return Arrow.model_validate(ends | {"id": arrow_id, "label": label or None, "toEnd": "none" if is_mutual else None})


def canvas_bytes(board: Board) -> bytes:
    written = board.model_dump(by_alias=True, exclude_none=True)
    for card in written["nodes"]:
        card.update({name: round(card[name]) for name in ("x", "y", "width", "height")})
    return orjson.dumps(written, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _escaped(text: str) -> str:
    """A card holds Markdown, and a name must stay a name."""
    return _MARKUP.sub(r"\\\g<0>", text)
