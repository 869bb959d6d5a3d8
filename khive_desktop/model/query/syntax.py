"""A query as it was written, in either language. Names are tokens, so that a later check can point at them."""

from typing import Literal, NamedTuple

from khive_desktop.model.query.tokens import Token

MAX_LENGTH = 65_536
MAX_VARIABLE_LENGTH = 64
MAX_EDGES = 10
MAX_CONDITIONS = 100
MAX_HOPS = 10

Value = str | int | float | bool
Direction = Literal["out", "in", "both"]


class Hops(NamedTuple):
    least: int
    most: int


DEFAULT_HOPS = Hops(1, 5)


class Condition(NamedTuple):
    """`slot` is the place in the path of what it is about: nodes are at even places, and edges between them.

    `keys` lead into `properties`. With `or_property`, a name that is no field of the record is a property's key.
    """

    slot: int
    field: Token
    keys: tuple[str, ...]
    operator: str
    values: tuple[tuple[Value, Token], ...]
    or_property: bool = False


class NodePattern(NamedTuple):
    labels: tuple[Token, ...] = ()


class EdgePattern(NamedTuple):
    """`at` is where it starts in the text. Only a variable-length edge has `hops`."""

    at: Token
    relations: tuple[Token, ...]
    direction: Direction
    hops: Hops | None


class Returned(NamedTuple):
    """Without a `field`, the whole record."""

    variable: str
    slot: int
    field: Token | None = None


class Query(NamedTuple):
    """A match meets all of `required`, and all of any one of the `branches`."""

    text: str
    language: Literal["GQL", "SPARQL"]
    nodes: list[NodePattern]
    edges: list[EdgePattern]
    required: list[Condition]
    branches: list[list[Condition]]
    returned: list[Returned]
    skip: int = 0
    limit: int | None = None

    @property
    def columns(self) -> list[tuple[str, int, str | None]]:
        """The variable, slot and field of what is returned, each once."""
        named = ((each.variable, each.slot, each.field.value if each.field else None) for each in self.returned)
        return list(dict.fromkeys(named))
