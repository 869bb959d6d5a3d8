"""Compiles a pattern to SELECT statements that give the seqs of what matches.

A statement starts at the anchor and joins edges outwards; CROSS JOIN keeps SQLite to that order. The other nodes are
not joined: an edge holds their seqs, and a seq says in which table to look.

Rows come in the order of the anchor's seq, and then in that of the edge indexes. An ORDER BY on edges that may point
either way would make SQLite find every match before it gave the first.
"""

from collections.abc import Callable, Sequence
from functools import partial

from khive_desktop.model.own_words import Meant
from khive_desktop.model.query.fields import WHOLE
from khive_desktop.model.query.pattern import Link, Pattern, Term, Test
from khive_desktop.model.readings import ALONE, Notation
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.substrate import SEQ_STRIDE, Substrate
from khive_desktop.model.unshared import UNSHARED_GLOB
from khive_desktop.store.query.anchor import shortlist
from khive_desktop.store.query.conditions import Parameters, all_of, any_of, clause_of, property_read_by
from khive_desktop.store.tables import table_of

_ANCHOR = "anchor"


class Compiler:
    """With `namespaces` None, records of every namespace match, but for unshared memories."""

    def __init__(
        self, pattern: Pattern, namespaces: Sequence[str] | None, anchor: int, notation_of: Callable[[str], Notation]
    ) -> None:
        self._notation_of = notation_of
        self.pattern, self.anchor, self.parameters = pattern, anchor, Parameters()
        self._namespaces = None if namespaces is None else ", ".join(map(self.parameters.add, namespaces))

    def whole_matches(self) -> list[str]:
        """For a pattern of fixed length: a statement for each table that the anchor may be in."""
        return [self._whole_matches(substrate) for substrate in self.pattern.substrates[self.anchor]]

    def _whole_matches(self, substrate: Substrate) -> str:
        pattern, anchor = self.pattern, self.anchor
        seqs, joins = {anchor: f"{_ANCHOR}.seq"}, []
        clauses, present = self._anchor_clauses(substrate), []
        for slot in (*range(anchor + 1, len(pattern.substrates), 2), *range(anchor - 1, 0, -2)):
            onward, edge = 1 if slot > anchor else -1, f"edge{slot}"
            join, seqs[slot + onward] = self._join(slot, edge, seqs[slot - onward])
            seqs[slot] = f"{edge}.seq"
            joins.append(join)
            held = ", ".join(str(each.value) for each in pattern.substrates[slot + onward])
            clauses.append(f"{seqs[slot + onward]} % {SEQ_STRIDE} IN ({held})")
            present.append(self._is_present(slot + onward, seqs[slot + onward]))

        def passes(test: Test) -> str:
            if test.slot % 2:
                return self._on_row(test, Substrate.EDGE, f"edge{test.slot}")
            return (
                self._on_row(test, substrate, _ANCHOR) if test.slot == anchor else self._on_seq(test, seqs[test.slot])
            )

        clauses.append(self._logic(pattern.branches, passes))
        # Reading a node may mean decrypting a page, and seldom rules it out. As one term, these wait for a whole path.
        clauses.append(f"coalesce({all_of(present)}, 0)")
        return f"""
            SELECT {", ".join(seqs[slot] for slot in sorted(seqs))}
            FROM {table_of(substrate).name} {_ANCHOR} {" ".join(joins)}
            WHERE {all_of(clauses)} ORDER BY {_ANCHOR}.seq
        """

    def starts(self) -> list[str]:
        """For a variable-length pattern: the records that a walk may start from, and that have a first edge."""
        return [
            f"""
                SELECT DISTINCT {_ANCHOR}.seq FROM {table_of(substrate).name} {_ANCHOR}
                {self._join(1, "edge", f"{_ANCHOR}.seq")[0]}
                WHERE {all_of(self._anchor_clauses(substrate))} ORDER BY {_ANCHOR}.seq
            """
            for substrate in self.pattern.substrates[self.anchor]
        ]

    def steps(self, edge_tests: Sequence[Test]) -> str:
        """The near end, far end, seq and weight of each edge that leads on from a visible record of `:seqs`."""
        join, far = self._join(1, "edge", "near.value")
        clauses = [self._on_row(test, Substrate.EDGE, "edge") for test in edge_tests]
        clauses.append(self._looked_up("near.value", tuple(WHOLE)))
        columns = f"near.value, {far}, edge.seq, edge.weight"
        return f"SELECT {columns} FROM json_each(:seqs) near {join} WHERE {all_of(clauses)}"

    def ends(self, branches: list[list[Term]]) -> str:
        """Those of `:seqs` at which a walk from `:start` may end."""

        def passes(test: Test) -> str:
            return "1" if test.slot == 1 else self._on_seq(test, ":start" if test.slot == self.anchor else "far.value")

        fits = self._is_present(2 - self.anchor, "far.value")
        return f"SELECT far.value FROM json_each(:seqs) far WHERE {fits} AND {self._logic(branches, passes)}"

    def _anchor_clauses(self, substrate: Substrate) -> list[str]:
        """What can be asked of the anchor before any edge is read."""

        def passes(test: Test) -> str:
            return self._on_row(test, substrate, _ANCHOR) if test.slot == self.anchor else "1"

        return [
            shortlist(self.pattern, self.anchor, substrate, _ANCHOR, self.parameters),
            self._is_visible(substrate, _ANCHOR),
            self._logic(self.pattern.branches, passes),
        ]

    def _logic(self, branches: list[list[Term]], passes: Callable[[Test], str]) -> str:
        def of_term(term: Term) -> str:
            return passes(term) if isinstance(term, Test) else of_branches(term.branches)

        def of_branches(branches: list[list[Term]]) -> str:
            return any_of([all_of([of_term(term) for term in branch]) for branch in branches])

        return all_of([*map(passes, self.pattern.required), of_branches(branches)])

    def _join(self, slot: int, edge: str, near: str) -> tuple[str, str]:
        """The join, and the seq of its far end. A symmetric relation runs both ways, and an inverse name backwards."""
        link = self.pattern.links[slot // 2]
        source, target = f"{edge}.source_seq", f"{edge}.target_seq"
        here, far = (source, target) if (link.direction == "out") == (slot > self.anchor) else (target, source)
        along, against = self._ways(link, edge)
        ways = [f"{end} = {near} AND {fits}" for end, fits in ((here, along), (far, against)) if fits]
        if against:
            far = f"({source} + {target} - {near})"
        return f"CROSS JOIN edges {edge} ON {all_of([any_of(ways), self._is_visible(Substrate.EDGE, edge)])}", far

    def _ways(self, link: Link, edge: str) -> tuple[str, str]:
        """What an edge must be to count if it is stored as the arrow points, and if against it. Empty for none."""
        if link.direction == "both":
            fits = self._has_relation(edge, link.relations) if link.relations else "1"
            return fits, fits
        named = link.relations or [Meant(name, symmetric=each.symmetric) for name, each in RELATIONS.items()]
        along = self._has_relation(edge, [each for each in named if not each.is_inverse]) if link.relations else "1"
        turned = [each for each in named if each.is_inverse or each.symmetric]
        turned += [
            Meant(word.base, word.name)
            for word in self.pattern.symmetric_words
            if any(each.base == word.base and not each.own for each in named)
        ]
        return along, self._has_relation(edge, turned)

    def _has_relation(self, edge: str, relations: Sequence[Meant]) -> str:
        built_in = [each.base for each in relations if not each.own]
        own = [each.own for each in relations if each.own]
        clauses = [
            f"+{edge}.{column} IN ({', '.join(map(self.parameters.add, names))})"
            for column, names in (("relation", built_in), ("own_relation", own))
            if names
        ]
        return any_of(clauses) if clauses else ""

    def _is_visible(self, substrate: Substrate, row: str) -> str:
        live = [] if substrate == Substrate.EVENT else [f"{row}.deleted_at ISNULL"]
        if self._namespaces is not None:
            return all_of([*live, f"+{row}.namespace IN ({self._namespaces})"])
        if substrate == Substrate.NOTE:
            return all_of([*live, f"{row}.namespace NOT GLOB '{UNSHARED_GLOB}'"])
        return all_of(live)

    def _is_present(self, slot: int, seq: str) -> str:
        return self._looked_up(seq, self.pattern.substrates[slot])

    def _on_row(self, test: Test, substrate: Substrate, row: str) -> str:
        name = property_read_by(test, substrate)
        return clause_of(test, substrate, row, self.parameters, self._notation_of(name) if name else ALONE)

    def _on_seq(self, test: Test, seq: str) -> str:
        return self._looked_up(seq, self.pattern.substrates[test.slot], partial(self._on_row, test))

    def _looked_up(
        self, seq: str, substrates: Sequence[Substrate], clause: Callable[[Substrate, str], str] | None = None
    ) -> str:
        """Whether the record is of one of the substrates and meets `clause`; by default, that it is visible."""
        cases = (
            f"WHEN {substrate.value} THEN (SELECT {(clause or self._is_visible)(substrate, 'node')} "
            f"FROM {table_of(substrate).name} node WHERE node.seq = {seq})"
            for substrate in substrates
        )
        return f"CASE {seq} % {SEQ_STRIDE} {' '.join(cases)} END"
