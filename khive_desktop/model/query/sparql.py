"""Parses `SELECT ?v … WHERE { triples } [LIMIT n]`, and lines its triples up as one path."""

from typing import NamedTuple

from khive_desktop.model.query.parser import Parser
from khive_desktop.model.query.syntax import (
    DEFAULT_HOPS,
    Column,
    Condition,
    EdgePattern,
    Hops,
    NodePattern,
    Query,
    Written,
)
from khive_desktop.model.query.tokens import Token

_ONE_PATH = "the triples must form one path"


class _Link(NamedTuple):
    subject: str
    edge: EdgePattern
    object: str


class SparqlParser(Parser):
    absent = Parser.absent | {
        **dict.fromkeys(("COUNT", "SUM", "AVG", "MIN", "MAX", "GROUP"), "only GQL has aggregates"),
        "DISTINCT": "only GQL has DISTINCT",
        "ORDER": "only GQL has ORDER BY",
        "NOT": "there are no negative patterns",
    }

    def query(self) -> Query:
        self._first_seen: dict[str, Token] = {}
        self._kinds: list[tuple[str, Token]] = []
        self._facts: list[tuple[str, Condition]] = []
        self._links: list[_Link] = []
        self.expect("SELECT")
        selected = [self._variable()]
        while self.next.kind == "variable":
            selected.append(self.advance())
        self.expect("WHERE", "{")
        self._triple()
        while self.accept(".") and self.next.keyword != "}":
            self._triple()
        if not self.accept("}"):
            raise self.unexpected("'.' or '}'")
        limit = self.count() if self.accept("LIMIT") else None
        self.finish("LIMIT or the end" if limit is None else "the end")
        variables, edges = self._path()
        slots = {variable: 2 * place for place, variable in enumerate(variables)}
        if unbound := next((each for each in selected if each.value not in slots), None):
            raise self.invalid(unbound, f"{unbound.text} is in none of the triples")
        nodes = [NodePattern(tuple(kind for owner, kind in self._kinds if owner == each)) for each in variables]
        required = [fact._replace(slot=slots[owner]) for owner, fact in self._facts]
        returned = list(
            {each.value: Written(Column(each.value, slots[each.value]), each) for each in selected}.values()
        )
        return Query(self.text, "SPARQL", nodes, edges, required, [[]], returned, limit=limit)

    def _variable(self) -> Token:
        if self.next.kind != "variable":
            raise self.unexpected("a variable such as ?x")
        return self.new_variable()

    def _node(self) -> str:
        variable = self._variable()
        return self._first_seen.setdefault(variable.value, variable).value

    def _triple(self) -> None:
        start, subject = self.next, self._node()
        if self.accept("A"):
            self.count_condition()
            self.expect(":")
            self._kinds.append((subject, self.name("a kind")))
            return
        if not self.accept(":"):
            raise self.unexpected("a, :field or :relation")
        predicate = self.name("a field or a relation")
        keys = self.keys_after(predicate)
        hops = None if keys else self._hops()
        if hops or (self.next.kind == "variable" and not keys):
            target = self._node()
            self._links.append(_Link(subject, EdgePattern(self.since(start), (predicate,), "out", hops), target))
            self.check_edges([link.edge for link in self._links])
        else:
            self.count_condition()
            self._facts.append((subject, Condition(0, predicate, keys, "=", (self.literal(),))))

    def _hops(self) -> Hops | None:
        start = self.next
        if self.accept("+"):
            return DEFAULT_HOPS
        if self.accept("*"):
            return self.hops(start, 0, DEFAULT_HOPS.most)
        if not self.accept("{"):
            return None
        least = self.count()
        self.expect(",")
        most = self.count()
        self.expect("}")
        return self.hops(start, least, most)

    def _path(self) -> tuple[list[str], list[EdgePattern]]:
        """From whichever end is mentioned first."""
        links_at: dict[str, list[_Link]] = {variable: [] for variable in self._first_seen}
        for link in self._links:
            for end in (link.subject, link.object):
                links_at[end].append(link)
                if len(links_at[end]) > 2:
                    raise self.unsupported(link.edge.at, f"the triples branch at ?{end}; {_ONE_PATH}")
        variables = [variable for variable, links in links_at.items() if len(links) < 2][:1]
        if not variables:
            raise self.unsupported(self._links[-1].edge.at, f"a repeated variable closes a ring; {_ONE_PATH}")
        edges, unused = [], set(self._links)
        while onward := next((each for each in links_at[variables[-1]] if each in unused), None):
            unused.remove(onward)
            is_forward = onward.subject == variables[-1]
            edges.append(onward.edge._replace(direction="out" if is_forward else "in"))
            variables.append(onward.object if is_forward else onward.subject)
        if apart := next((at for variable, at in self._first_seen.items() if variable not in variables), None):
            raise self.unsupported(apart, f"{apart.text} is disconnected from ?{variables[0]}; {_ONE_PATH}")
        return variables, edges
