"""Parses `MATCH path [WHERE conditions] RETURN columns [SKIP n] [LIMIT m]`."""

from functools import partial

from khive_desktop.model.query.parser import Parser
from khive_desktop.model.query.syntax import (
    DEFAULT_HOPS,
    Condition,
    Direction,
    EdgePattern,
    Hops,
    NodePattern,
    Query,
    Returned,
    Value,
)
from khive_desktop.model.query.tokens import Token

_BEFORE_ONE_LITERAL = ("=", "!=", "<", "<=", ">", ">=", "LIKE", "CONTAINS")


class GqlParser(Parser):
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
        branches = self.separated("OR", partial(self.separated, "AND", self._condition)) if has_where else [[]]
        if not self.accept("RETURN"):
            raise self.unexpected("AND, OR or RETURN" if has_where else "an edge, WHERE or RETURN")
        returned = self.separated(",", self._returned)
        skip = self.count() if self.accept("SKIP") else 0
        limit = self.count() if self.accept("LIMIT") else None
        self.finish("SKIP, then LIMIT, then the end" if limit is None else "the end, since LIMIT comes last")
        return Query(self.text, "GQL", nodes, edges, self._required, branches, returned, skip, limit)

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
        if self.accept("{") and not self.accept("}"):
            self._required += self.separated(",", partial(self._pair, slot))
            self.expect("}")
        self.expect(")")
        return NodePattern(labels)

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
        self.expect("]", "-")
        direction: Direction = "both" if points_left == self.accept(">") else "in" if points_left else "out"
        return EdgePattern(self.since(start), tuple(relations), direction, hops)

    def _hops(self) -> Hops:
        star = self.advance()
        if self.next.kind != "number":
            return DEFAULT_HOPS
        least = self.count()
        return self.hops(star, least, self.count() if self.accept("..") else least)

    def _condition(self) -> Condition:
        self.count_condition()
        if self.next.keyword == "(":
            raise self.invalid(self.next, "conditions take no parentheses; AND binds tighter than OR")
        _, slot = self._variable()
        self.expect(".")
        field = self.name("a field")
        return Condition(slot, field, self.keys_after(field), *self._comparison())

    def _comparison(self) -> tuple[str, tuple[tuple[Value, Token], ...]]:
        if self.next.keyword in _BEFORE_ONE_LITERAL:
            return self.advance().keyword, (self.literal(),)
        if self.accept("STARTS"):
            self.expect("WITH")
            return "STARTS WITH", (self.literal(),)
        if self.accept("IS"):
            self.expect("NOT", "NULL")
            return "IS NOT NULL", ()
        if not self.accept("IN"):
            raise self.unexpected(f"one of {', '.join(_BEFORE_ONE_LITERAL)}, STARTS WITH, IN or IS NOT NULL")
        self.expect("[")
        values = [] if self.next.keyword == "]" else self.separated(",", self.literal)
        self.expect("]")
        return "IN", tuple(values)

    def _returned(self) -> Returned:
        variable, slot = self._variable()
        field = self.name("a field") if self.accept(".") else None
        if field and self.keys_after(field):
            raise self.invalid(self.since(field), f"RETURN takes whole fields; write {variable}.properties")
        return Returned(variable, slot, field)
