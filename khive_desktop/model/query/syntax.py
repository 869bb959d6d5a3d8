"""A query as it was written, in either language. Names are tokens, so that a later check can point at them."""

from typing import Literal, NamedTuple

from khive_desktop.model.query.tokens import Token
from khive_desktop.model.readings import Date

MAX_LENGTH = 65_536
MAX_VARIABLE_LENGTH = 64
MAX_EDGES = 10
MAX_CONDITIONS = 100
MAX_HOPS = 10
MAX_NESTING = 16
MAX_COLUMNS = 300
AGGREGATES = ("count", "sum", "min", "max", "avg")

Value = str | int | float | bool | Date
Direction = Literal["out", "in", "both"]


class Hops(NamedTuple):
    least: int
    most: int


DEFAULT_HOPS = Hops(1, 5)


class Condition(NamedTuple):
    """`slot` is the place in the path of what it is about: nodes are at even places, and edges between them.

    `keys` lead into `properties`. With `or_property`, a name that is no field of the record is a property's key.
    The operator `HAS` stands for `literal IN list`.
    """

    slot: int
    field: Token
    keys: tuple[str, ...]
    operator: str
    values: tuple[tuple[Value, Token], ...]
    or_property: bool = False
    is_negated: bool = False


class Choice(NamedTuple):
    """Conditions in parentheses, of which all of any one branch must be met. A NOT is on single conditions only."""

    branches: "Branches"


Branches = list[list[Condition | Choice]]


class NodePattern(NamedTuple):
    labels: tuple[Token, ...] = ()


class EdgePattern(NamedTuple):
    """`at` is where it starts in the text. Only a variable-length edge has `hops`."""

    at: Token
    relations: tuple[Token, ...]
    direction: Direction
    hops: Hops | None


class Column(NamedTuple):
    """A value for each match, or with a `function` for each group. Without a `field` it is the whole record.

    `count(*)` has no `variable`, and nor has a field of the path.
    """

    variable: str
    slot: int
    field: str | None = None
    keys: tuple[str, ...] = ()
    function: str | None = None
    is_distinct: bool = False

    @property
    def operand(self) -> "Column":
        return self._replace(function=None, is_distinct=False)

    @property
    def is_whole(self) -> bool:
        return self.field is None and self.function is None

    @property
    def key(self) -> str:
        """In the rows, unless AS gives another. The keys of a whole record start with it."""
        parts = (self.function, "distinct" * self.is_distinct, self.variable, self.field, *self.keys)
        return "_".join(filter(None, parts))

    @property
    def title(self) -> str:
        path = ".".join(filter(None, (self.variable, self.field, *self.keys)))
        return f"{self.function}({'DISTINCT ' * self.is_distinct}{path or '*'})" if self.function else path


class Written(NamedTuple):
    """A column with its place in the text, that of its field, and the name that AS gives it."""

    column: Column
    at: Token
    field: Token | None = None
    alias: Token | None = None

    @property
    def key(self) -> str:
        return self.alias.value if self.alias else self.column.key

    @property
    def is_spread(self) -> bool:
        """Whether each field of the record has a key of its own."""
        return self.column.is_whole and not self.alias


class Order(NamedTuple):
    column: Column
    is_descending: bool = False


class Query(NamedTuple):
    """A match meets all of `required`, and all of any one of the `branches`."""

    text: str
    language: Literal["GQL", "SPARQL"]
    nodes: list[NodePattern]
    edges: list[EdgePattern]
    required: list[Condition]
    branches: Branches
    #: Each once.
    returned: list[Written]
    skip: int = 0
    limit: int | None = None
    is_distinct: bool = False
    #: With whether each is descending.
    ordering: tuple[tuple[Written, bool], ...] = ()

    @property
    def order(self) -> list[Order]:
        return [Order(written.column, is_descending) for written, is_descending in self.ordering]

    @property
    def is_grouped(self) -> bool:
        """Whether a row may stand for several matches."""
        return self.is_distinct or any(each.column.function for each in self.returned)

    @property
    def has_path_columns(self) -> bool:
        return any(edge.hops for edge in self.edges) and not self.is_grouped
