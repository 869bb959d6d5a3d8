"""The graph of near vectors, in shards. hnswlib holds the interpreter's lock while it copies one, so each is small."""

from collections.abc import Iterable
from operator import itemgetter

from khive_desktop.search.neighbour_graph import NeighbourGraph
from khive_desktop.store.vectors import Keys, Vectors

SHARD_SIZE = 16_384
_FEWEST_ASKED = 16
_BREADTH_IN_ALL, _LEAST_BREADTH = 100, 48


class Shards:
    """Each holds the vectors that came after those of the one before, so only the last ever changes."""

    def __init__(self, parts: Iterable[NeighbourGraph] = ()) -> None:
        self.parts = list(parts) or [NeighbourGraph()]

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    @property
    def newest(self) -> int:
        return self.parts[-1].newest

    def pass_over(self, last_id: int) -> None:
        """No vector up to this id is left to be added."""
        part = self._with_room()
        part.newest = max(part.newest, last_id)

    def add(self, ids: Keys, vectors: Vectors) -> None:
        while len(ids):
            part = self._with_room()
            room = SHARD_SIZE - len(part)
            part.add(ids[:room], vectors[:room])
            ids, vectors = ids[room:], vectors[room:]

    def _with_room(self) -> NeighbourGraph:
        if len(self.parts[-1]) >= SHARD_SIZE:
            self.parts.append(NeighbourGraph(after=self.newest))
        return self.parts[-1]

    def nearest(self, vector: Vectors, count: int) -> tuple[dict[int, float], int] | None:
        """As `NeighbourGraph.nearest`. Each shard is asked for its share, and for all only if that was too few."""
        parts = [part for part in self.parts if len(part)]
        share = min(count, max(_FEWEST_ASKED, 2 * count // len(parts)))
        breadth = max(_LEAST_BREADTH, _BREADTH_IN_ALL // len(parts))
        answers = [answer for part in parts if (answer := part.nearest(vector, share, breadth))]
        if len(answers) < len(parts):
            return None
        best = _best(answers, count)
        for place, (found, _) in enumerate(answers):
            if len(found) == share < count and found.keys() <= best.keys():
                if (more := parts[place].nearest(vector, count, _BREADTH_IN_ALL)) is None:
                    return None
                answers[place] = more
        return _best(answers, count), answers[-1][1]


def _best(answers: list[tuple[dict[int, float], int]], count: int) -> dict[int, float]:
    found = (each for similarities, _ in answers for each in similarities.items())
    return dict(sorted(found, key=itemgetter(1), reverse=True)[:count])
