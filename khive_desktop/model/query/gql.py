"""Parses `MATCH path [WHERE conditions] RETURN [DISTINCT] columns [ORDER BY columns] [SKIP n] [LIMIT m]`."""

from functools import partial

from khive_desktop.model.query.fields import OF_PATH
from khive_desktop.model.query.parser import Parser
from khive_desktop.model.query.syntax import (
    AGGREGATES,
    DEFAULT_HOPS,
    MAX_COLUMNS,
    MAX_NESTING,
    Branches,
    Choice,
    Column,
    Condition,
    Direction,
    EdgePattern,
    Hops,
    NodePattern,
    Query,
    Value,
    Written,
)
from khive_desktop.model.query.tokens import Token

_BEFORE_ONE_LITERAL = ("=", "!=", "<", "<=", ">", ">=", "LIKE", "CONTAINS")


def _opposite(branches: Branches) -> Branches:
    """De Morgan's laws, which also hold where a missing value makes a condition neither true nor false."""

    def of_term(term: Condition | Choice) -> Branches:
        return (
            _opposite(term.branches) if isinstance(term, Choice) else [[term._replace(is_negated=not term.is_negated)]]
        )

    failing = ([way for term in branch for way in of_term(term)] for branch in branches)
    return [[term for ways in failing for term in _as_terms(ways)]]


def _as_terms(branches: Branches) -> list[Condition | Choice]:
    return branches[0] if len(branches) == 1 else [Choice(branches)]


def _field_name(field: Token) -> Token:
    """The verb `link` calls an edge's properties its metadata."""
    return field._replace(kind="word", text="properties") if field.value == "metadata" else field


class GqlParser(Parser):
    absent = Parser.absent | {
        "GROUP": "there is no GROUP BY; an aggregate groups by the other columns",
        "COLLECT": f"the aggregates are {', '.join(AGGREGATES)}",
    }

    def query(self) -> Query:
        self._slots: dict[str, int] = {}
        self._required: list[Condition] = []
        if not self.accept("MATCH"):
            raise self.unexpected("MATCH, or SELECT for SPARQL")
        nodes, edges = [self._node(0)], list[EdgePattern]()
        while self.next.keyword in ("-", "<"):
            edges.append(self._edge(2 * len(edges) + 1))
            nodes.append(self._node(2 * len(edges)))
            self.check_edges(edges)
        if self.next.keyword == ",":
            raise self.unsupported(self.next, "comma-separated patterns; write one path")
        has_where = self.accept("WHERE")
        branches = self._branches(0) if has_where else [[]]
        if not self.accept("RETURN"):
            raise self.unexpected("AND, OR or RETURN" if has_where else "an edge, WHERE or RETURN")
        is_distinct = self._accept_word("DISTINCT")
        returned = self._each_once(self.separated(",", self._returned))
        ordering = []
        if self.accept("ORDER"):
            self.expect("BY")
            ordering = self.separated(",", partial(self._order, returned))
            if len(ordering) > MAX_COLUMNS:
                raise self.invalid(ordering[MAX_COLUMNS][0].at, f"ORDER BY takes at most {MAX_COLUMNS} columns")
        skip = self.count() if self.accept("SKIP") else 0
        limit = self.count() if self.accept("LIMIT") else None
        self.finish("ORDER BY, SKIP, LIMIT or the end" if limit is None else "the end, since LIMIT comes last")
        query = Query(self.text, "GQL", nodes, edges, self._required, branches, returned, skip, limit)
        return query._replace(is_distinct=is_distinct, ordering=tuple(ordering))

    def _accept_word(self, keyword: str) -> bool:
        """Unless it is the name of one of the pattern's variables, and stands where one can."""
        is_variable = self.next.text in self._slots and self.ahead(1).text not in (*self._slots, "(")
        return not is_variable and self.accept(keyword)

    def _declare(self, slot: int) -> None:
        if self.next.kind == "word":
            variable = self.new_variable()
            if self._slots.setdefault(variable.text, slot) != slot:
                raise self.unsupported(variable, f"a repeated variable; {variable.text} is already in the pattern")

    def _variable(self) -> tuple[str, int]:
        if self.next.text not in self._slots:
            raise self.unexpected(f"a variable of the pattern ({', '.join(self._slots) or 'it names none'})")
        name = self.advance().text
        return name, self._slots[name]

    def _node(self, slot: int) -> NodePattern:
        self.expect("(")
        self._declare(slot)
        labels = (self.name("a kind"),) if self.accept(":") else ()
        self._pairs(slot)
        self.expect(")")
        return NodePattern(labels)

    def _pairs(self, slot: int) -> None:
        if self.accept("{") and not self.accept("}"):
            self._required += self.separated(",", partial(self._pair, slot))
            self.expect("}")

    def _pair(self, slot: int) -> Condition:
        self.count_condition()
        key = self.name("a field or a property's key")
        self.expect(":")
        return Condition(slot, key, (), "=", (self.literal(),), or_property=True)

    def _edge(self, slot: int) -> EdgePattern:
        start, points_left = self.next, self.accept("<")
        self.expect("-", "[")
        self._declare(slot)
        relations = self.separated("|", partial(self.name, "a relation")) if self.accept(":") else []
        hops = self._hops() if self.next.keyword == "*" else None
        self._pairs(slot)
        self.expect("]", "-")
        direction: Direction = "both" if points_left == self.accept(">") else "in" if points_left else "out"
        return EdgePattern(self.since(start), tuple(relations), direction, hops)

    def _hops(self) -> Hops:
        star = self.advance()
        if self.next.kind != "number":
            return DEFAULT_HOPS
        least = self.count()
        return self.hops(star, least, self.count() if self.accept("..") else least)

    def _branches(self, depth: int) -> Branches:
        branches: Branches = []
        for factors in self.separated("OR", partial(self.separated, "AND", partial(self._factor, depth))):
            branches += factors[0] if len(factors) == 1 else [[term for each in factors for term in _as_terms(each)]]
        return branches

    def _factor(self, depth: int) -> Branches:
        is_negated = False
        while not (self.ahead(1).keyword == "." and self.next.text in self._slots) and self.accept("NOT"):
            is_negated = not is_negated
        if self.next.keyword != "(":
            branches: Branches = [[self._condition()]]
        elif self.ahead(2).keyword in (")", ":"):
            raise self.invalid(self.next, "a condition cannot be a pattern")
        elif depth == MAX_NESTING:
            raise self.invalid(self.next, f"parentheses nest at most {MAX_NESTING} deep")
        else:
            self.advance()
            branches = self._branches(depth + 1)
            if not self.accept(")"):
                raise self.unexpected("AND, OR or ')'")
        return _opposite(branches) if is_negated else branches

    def _condition(self) -> Condition:
        self.count_condition()
        item = (self.literal(),) if self.next.kind == "string" and self.ahead(1).keyword == "IN" else ()
        if item:
            self.advance()
        _, slot = self._variable()
        self.expect(".")
        field = self.name("a field")
        keys, field = self.keys_after(field), _field_name(field)
        if item:
            return Condition(slot, field, keys, "HAS", item)
        if self.accept("IS"):
            has_not = self.accept("NOT")
            if self.next.keyword not in ("NULL", "EMPTY"):
                raise self.unexpected("NULL or EMPTY")
            return Condition(slot, field, keys, f"IS NOT {self.advance().keyword}", (), is_negated=not has_not)
        is_negated = self.accept("NOT")
        return Condition(slot, field, keys, *self._comparison(), is_negated=is_negated)

    def _comparison(self) -> tuple[str, tuple[tuple[Value, Token], ...]]:
        if self.next.keyword == "<>":
            self.advance()
            return "!=", (self.literal(),)
        if self.next.keyword in _BEFORE_ONE_LITERAL:
            return self.advance().keyword, (self.literal(),)
        if self.accept("STARTS"):
            self.expect("WITH")
            return "STARTS WITH", (self.literal(),)
        if self.accept("=="):
            return "==", self._list() if self.next.keyword == "[" else (self.literal(),)
        if not self.accept("IN"):
            raise self.unexpected(f"one of {', '.join(_BEFORE_ONE_LITERAL)}, ==, STARTS WITH, IN or IS NULL")
        return "IN", self._list()

    def _list(self) -> tuple[tuple[Value, Token], ...]:
        self.expect("[")
        values = [] if self.next.keyword == "]" else self.separated(",", self.literal)
        self.expect("]")
        return tuple(values)

    def _column(self) -> Written:
        start, function = self.next, self.next.keyword.lower()
        if function not in AGGREGATES or self.ahead(1).keyword != "(":
            return self._operand()
        self.expect(start.keyword, "(")
        is_distinct = self._accept_word("DISTINCT")
        is_of_rows = function == "count" and not is_distinct and self.accept("*")
        operand = Written(Column("", 0), start) if is_of_rows else self._operand()
        self.expect(")")
        column = operand.column._replace(function=function, is_distinct=is_distinct)
        return Written(column, self.since(start), operand.field)

    def _operand(self) -> Written:
        start = self.next
        variable, slot = self._variable()
        if not self.accept("."):
            return Written(Column(variable, slot), start)
        field = self.name("a field")
        column = Column(variable, slot, _field_name(field).value, self.keys_after(field))
        return Written(column, self.since(start), _field_name(field))

    def _returned(self) -> Written:
        written = self._column()
        if not self.accept("AS"):
            return written
        if self.next.kind not in ("word", "quoted") or not self.next.value:
            raise self.unexpected("a name for the column")
        return written._replace(alias=self.new_variable())

    def _each_once(self, returned: list[Written]) -> list[Written]:
        distinct = list({(each.key, each.column, each.is_spread): each for each in returned}.values())
        if len(distinct) > MAX_COLUMNS:
            raise self.invalid(distinct[MAX_COLUMNS].at, f"a query has at most {MAX_COLUMNS} columns")
        return distinct

    def _order(self, returned: list[Written]) -> tuple[Written, bool]:
        is_name = self.next.kind in ("word", "quoted") and self.ahead(1).keyword not in (".", "(")
        named = {each.key: each.column for each in returned}
        if is_name and self.next.value in named:
            written = Written(named[self.next.value], self.advance())
        elif is_name and self.next.value in OF_PATH:
            written = Written(Column("", 0, self.next.value), self.advance())
        elif is_name and self.next.text not in self._slots:
            raise self.unexpected(f"a column ({', '.join(named)}) or a field")
        else:
            written = self._column()
        if self.accept("DESC") or self.accept("DESCENDING"):
            return written, True
        if not self.accept("ASC"):
            self.accept("ASCENDING")
        return written, False
