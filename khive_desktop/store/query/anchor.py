"""Chooses the node from which a match starts.

Only the query decides, never the size of a table, so the order of rows does not change as the store grows.
"""

from khive_desktop.model.query.pattern import Pattern, Term, Test
from khive_desktop.model.substrate import Substrate
from khive_desktop.model.text import folded
from khive_desktop.store.query.conditions import Parameters, any_of

_BY_KIND, _BY_OTHER_FIELD, _BY_START_OF_NAME, _BY_NAME, _BY_ID = range(1, 6)


def _narrowness(test: Test) -> int:
    if test.is_negated:
        return _BY_KIND
    # A number also finds names such as "007", which no index holds under that number.
    is_of_texts = all(isinstance(value, str) for value in test.values)
    if test.operator in ("=", "==", "IN") and test.field in ("id", "name") and is_of_texts:
        return _BY_ID if test.field == "id" else _BY_NAME
    # Folding other text may join its last character to the next one in a name.
    if (test.field, test.operator) == ("name", "STARTS WITH") and (start := str(test.values[0])) and start.isascii():
        return _BY_START_OF_NAME
    return _BY_KIND if test.field == "kind" else _BY_OTHER_FIELD


def _narrowest(pattern: Pattern, slot: int) -> list[Test]:
    """Tests of which every match passes at least one. There may be none."""
    return _narrowest_of([[*pattern.required, *branch] for branch in pattern.branches], slot)


def _narrowest_of(branches: list[list[Term]], slot: int) -> list[Test]:
    def of_term(term: Term) -> list[Test]:
        if isinstance(term, Test):
            return [term] if term.slot == slot else []
        return _narrowest_of(term.branches, slot)

    best = [max(map(of_term, branch), key=_least, default=[]) for branch in branches]
    return [test for tests in best for test in tests] if all(best) else []


def _least(tests: list[Test]) -> int:
    return min(map(_narrowness, tests), default=0)


def _narrowed(pattern: Pattern, slot: int) -> int:
    return _least(_narrowest(pattern, slot))


def anchor_of(pattern: Pattern) -> int:
    nodes = range(0, len(pattern.substrates), 2)
    return max(nodes, key=lambda slot: (_narrowed(pattern, slot), len(pattern.substrates[slot]) == 1))


def is_named(pattern: Pattern, slot: int) -> bool:
    """Whether an index finds the entities that may stand there."""
    return _narrowed(pattern, slot) >= _BY_START_OF_NAME


def shortlist(pattern: Pattern, slot: int, substrate: Substrate, row: str, parameters: Parameters) -> str:
    """A clause that an index answers and that every match meets, or else one that is always true."""
    tests, least = _narrowest(pattern, slot), _narrowed(pattern, slot)
    if least < (_BY_START_OF_NAME if substrate == Substrate.ENTITY else _BY_ID):
        return "1"

    def texts(narrowness: int) -> list[str]:
        chosen = (test for test in tests if _narrowness(test) == narrowness)
        return [folded(value) for test in chosen for value in test.values if isinstance(value, str)]

    by_name = [f"folded IN {parameters.add_list(texts(_BY_NAME))}"] + [
        f"folded >= {parameters.add(start)} AND folded < {parameters.add(start[:-1] + chr(ord(start[-1]) + 1))}"
        for start in texts(_BY_START_OF_NAME)
    ]
    by_id = f"id IN {parameters.add_list(texts(_BY_ID))}"
    if least == _BY_ID:
        return f"{row}.{by_id}"
    named = f"SELECT seq FROM entity_names WHERE {any_of(by_name)}"
    return f"{row}.seq IN ({named} UNION SELECT seq FROM entities WHERE {by_id})"
