"""Random graphs and queries, and a matcher that tries every possibility."""

from itertools import product
from typing import NamedTuple

RELATIONS = ("extends", "enables", "competes_with", "annotates")
NAMES = ("Ab", "ab", "Abc", "B", "C")
NODE_TESTS = {
    ".name = 'AB'": lambda node: node["name"] in ("Ab", "ab"),
    ".name IN ['b', 'c']": lambda node: node["name"] in ("B", "C"),
    ".name STARTS WITH 'a'": lambda node: node["name"] in ("Ab", "ab", "Abc"),
    ".name != 'b'": lambda node: node["name"] != "B",
    ".properties.n >= 2": lambda node: node["properties"]["n"] >= 2,
}
EDGE_TESTS = {
    ".weight > 0.3": lambda edge: edge["weight"] > 0.3,
    ".relation = 'extends'": lambda edge: edge["relation"] == "extends",
}
LABELS = {"": ("concept", "insight"), ":concept": ("concept",), ":note": ("insight",)}
ARROWS = {"out": "-[{}]->", "in": "<-[{}]-", "both": "-[{}]-"}


def fill(kg, random):
    """Returns the nodes and edges that a query should see."""

    def made(verb, **params):
        record = kg(verb, namespace="elsewhere" if random.random() < 0.07 else "local", **params)
        return kg.get(id=record["id"])

    def fields():
        return {"name": random.choice(NAMES), "properties": {"n": random.randrange(4)}}

    concepts = [made("create", kind="concept", skip_dedup_check=True, **fields()) for _ in range(8)]
    notes = [made("create", kind="insight", content="Text", **fields()) for _ in range(2)]
    triples = {}
    for _ in range(random.choice((12, 20, 28))):
        source = random.choice(concepts + notes)
        target = random.choice([each for each in concepts if each is not source])
        relation = "annotates" if source in notes else random.choice(RELATIONS[:3])
        ends = (source["id"], target["id"])
        triples[relation, *(sorted(ends) if relation == "competes_with" else ends)] = random.randint(1, 8) / 8
    edges = [made("link", relation=r, source_id=s, target_id=t, weight=w) for (r, s, t), w in triples.items()]
    gone = [random.choice(edges), random.choice(concepts)]
    for record in gone:
        kg.delete(id=record["id"])
    return [[r for r in each if r not in gone and r["namespace"] == "local"] for each in (concepts + notes, edges)]


class Question(NamedTuple):
    """A condition is a slot and a key of `NODE_TESTS` or `EDGE_TESTS`."""

    labels: list
    links: list
    hops: tuple | None
    branches: list

    @classmethod
    def any(cls, random):
        hops = tuple(sorted(random.choices(range(1, 7), k=2))) if random.random() < 0.5 else None
        length = 1 if hops else random.randrange(4)
        links = [(random.choice(list(ARROWS)), random.sample(RELATIONS, random.randrange(4))) for _ in range(length)]

        def condition():
            slot = random.randrange(2 * length + 1)
            return slot, random.choice(list(EDGE_TESTS if slot % 2 else NODE_TESTS))

        branches = [[condition() for _ in range(random.randint(1, 2))] for _ in range(random.randrange(3))]
        return cls(random.choices(list(LABELS), (4, 4, 1), k=length + 1), links, hops, branches)

    @property
    def slots(self):
        return (0, 2) if self.hops else range(2 * len(self.links) + 1)

    def gql(self):
        path, star = f"(v0{self.labels[0]})", "*{}..{}".format(*self.hops) if self.hops else ""
        for place, (direction, relations) in enumerate(self.links):
            inside = f"v{2 * place + 1}{':' * bool(relations)}{'|'.join(relations)}{star}"
            path += f"{ARROWS[direction].format(inside)}(v{2 * place + 2}{self.labels[place + 1]})"
        where = " OR ".join(" AND ".join(f"v{slot}{test}" for slot, test in branch) for branch in self.branches)
        return f"MATCH {path} {'WHERE' * bool(where)} {where} RETURN {', '.join(f'v{slot}.id' for slot in self.slots)}"

    def answer(self, nodes, edges):
        """Sorted rows, as tuples."""
        trails = [[node] for node in nodes]
        if not self.hops:
            for link in self.links:
                trails = _longer(trails, link, nodes, edges)
            return sorted(tuple(record["id"] for record in trail) for trail in trails if self._fits(trail))
        best = {}
        for depth in range(1, self.hops[1] + 1):
            trails = [trail for trail in _longer(trails, self.links[0], nodes, edges) if trail[-1] not in trail[:-1]]
            for trail in filter(self._fits, trails if depth >= self.hops[0] else []):
                ends, rank = (trail[0]["id"], trail[-1]["id"]), (depth, -sum(edge["weight"] for edge in trail[1::2]))
                best[ends] = min(best.get(ends, rank), rank)
        return sorted((*ends, depth, -lightness) for ends, (depth, lightness) in best.items())

    def _fits(self, trail):
        at = [trail[:1], trail[1::2], trail[-1:]] if self.hops else [[record] for record in trail]
        return all(node["kind"] in LABELS[label] for (node,), label in zip(at[::2], self.labels, strict=True)) and any(
            all((NODE_TESTS | EDGE_TESTS)[test](record) for slot, test in branch for record in at[slot])
            for branch in self.branches or [[]]
        )


def _longer(trails, link, nodes, edges):
    direction, relations = link
    onward = {node["id"]: [] for node in nodes}
    for near, edge, far in product(nodes, edges, nodes):
        ends = (edge["source_id"], edge["target_id"])
        way = {(near["id"], far["id"]): "out", (far["id"], near["id"]): "in"}.get(ends)
        is_along = way and (direction in (way, "both") or edge["relation"] == "competes_with")
        if is_along and edge["relation"] in (relations or RELATIONS):
            onward[near["id"]].append([edge, far])
    return [trail + step for trail in trails for step in onward[trail[-1]["id"]]]
