"""The matcher from end to end."""

from collections import defaultdict
from collections.abc import Callable

from khive_desktop.analysis.matching.inputs import Collection, Match
from khive_desktop.analysis.matching.names import Relation, parse, relate


def find_duplicates(collection: Collection, progress: Callable[[str, float], object]) -> list[Match]:
    progress("Comparing", 0.0)
    names = [parse(record.name, is_person=record.kind == "person") for record in collection.records]
    sides = [{row: side for side, rows in enumerate(verdict) for row in rows} for verdict in collection.rejected]
    blocks = defaultdict(list)
    for row, name in enumerate(names):
        blocks[collection.records[row].kind, name.words[-1] if name.is_person else name.letters].append(row)
    found = []
    for first, *others in blocks.values():
        for other in others:
            relation = relate(names[first], names[other])
            apart = any(first in side and other in side and side[first] != side[other] for side in sides)
            if relation <= Relation.INITIALS and not apart:
                same = relation == Relation.SAME
                found.append(
                    Match(0.99 if same else 0.8, same, ("same name" if same else "initials match",), (first, other))
                )
                break
    return sorted(found, reverse=True)
