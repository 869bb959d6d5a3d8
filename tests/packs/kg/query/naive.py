"""Random graphs and queries, and a matcher that tries every possibility."""

from itertools import product
from typing import NamedTuple

RELATIONS = ("extends", "enables", "competes_with", "cites", "near", "annotates")
#: `cites` and `near` refine `enables`, and `near` is symmetric.
ASKED = (*RELATIONS, "cited_by")
#: A number, which few enough do not fit.
VALUES = (1, 1, 3, "3", "10", "10", "02", 2.5, 2.5, -4, None, None, "n/a")
NAMES = ("Ab", "ab", "Abc", "B", "C")
NODE_TESTS = {
    ".name = 'AB'": lambda node: node["name"] in ("Ab", "ab"),
    ".name IN ['b', 'c']": lambda node: node["name"] in ("B", "C"),
    ".name STARTS WITH 'a'": lambda node: node["name"] in ("Ab", "ab", "Abc"),
    ".name != 'b'": lambda node: node["name"] != "B",
    ".properties.n >= 2": lambda node: _of_n(node, lambda n: n != "n/a" and float(n) >= 2),
    ".properties.n IN [1, 10]": lambda node: _of_n(node, lambda n: n in (1, "10")),
    ".properties.n < '2'": lambda node: _of_n(node, lambda n: n in ("10", "02")),
    ".properties.n IS NULL": lambda node: n_of(node) is None,
}
EDGE_TESTS = {
    ".weight > 0.3": lambda edge: edge["weight"] > 0.3,
    ".relation = 'extends'": lambda edge: edge["relation"] == "extends",
    ".relation != 'cites'": lambda edge: edge.get("own_relation") != "cites",
    ".properties.n < 3": lambda edge: _of_n(edge, lambda n: n != "n/a" and float(n) < 3),
}
LABELS = {"": ("concept", "insight"), ":concept": ("concept",), ":note": ("insight",), ":topic": ("topic",)}
ARROWS = {"out": "-[{}]->", "in": "<-[{}]-", "both": "-[{}]-"}


def n_of(record):
    return (record.get("properties") or record.get("metadata") or {}).get("n")


def _of_n(record, holds):
    """`None` is neither true nor false."""
    return None if n_of(record) is None else holds(n_of(record))


def fill(kg, random):
    """Returns the nodes and edges that a query should see."""

    def made(verb, **params):
        record = kg(verb, namespace="elsewhere" if random.random() < 0.07 else "local", **params)
        return kg.get(id=record["id"])

    def fields():
        return {"name": random.choice(NAMES), "properties": {"n": random.choice(VALUES)}}

    kg("desktop.set_property_type", name="n", type="number")
    kg("desktop.define_kind", name="topic")
    kg("desktop.define_relation", name="cites", base="enables", inverse="cited by")
    kg("desktop.define_relation", name="near", base="enables", symmetric=True)
    kinds = ["concept"] * 5 + ["topic"] * 3
    concepts = [made("create", kind=kind, skip_dedup_check=True, **fields()) for kind in kinds]
    notes = [made("create", kind="insight", content="Text", **fields()) for _ in range(2)]
    triples = {}
    for _ in range(random.choice((12, 20, 28))):
        source = random.choice(concepts + notes)
        relation = "annotates" if source in notes else random.choice(RELATIONS[:-1])
        target = random.choice([each for each in concepts if each is not source or relation in ("cites", "near")])
        ends = (source["id"], target["id"])
        triples[relation, *(sorted(ends) if relation in ("competes_with", "near") else ends)] = random.randint(1, 8) / 8
    edges = [
        made("link", relation=r, source_id=s, target_id=t, weight=w, metadata=fields()["properties"])
        for (r, s, t), w in triples.items()
    ]
    gone = [random.choice(edges), random.choice(concepts)]
    for record in gone:
        kg.delete(id=record["id"])
    return [[r for r in each if r not in gone and r["namespace"] == "local"] for each in (concepts + notes, edges)]


class Question(NamedTuple):
    """A condition is a slot and a key of `NODE_TESTS` or `EDGE_TESTS`, or else "NOT" or "" and more branches."""

    labels: list
    links: list
    hops: tuple | None
    branches: list

    @classmethod
    def any(cls, random):
        hops = tuple(sorted(random.choices(range(1, 7), k=2))) if random.random() < 0.5 else None
        length = 1 if hops else random.randrange(4)
        links = [(random.choice(list(ARROWS)), random.sample(ASKED, random.randrange(4))) for _ in range(length)]

        def condition(depth):
            if depth and random.random() < 0.3:
                return random.choice(("NOT", "")), branches(random.randint(1, 2), depth - 1)
            slot = random.randrange(2 * length + 1)
            return slot, random.choice(list(EDGE_TESTS if slot % 2 else NODE_TESTS))

        def branches(count, depth):
            return [[condition(depth) for _ in range(random.randint(1, 2))] for _ in range(count)]

        labels = random.choices(list(LABELS), (5, 4, 1, 1), k=length + 1)
        return cls(labels, links, hops, branches(random.randrange(3), 2))

    @property
    def slots(self):
        return (0, 2) if self.hops else range(2 * len(self.links) + 1)

    def gql(self, returned=None):
        path, star = f"(v0{self.labels[0]})", "*{}..{}".format(*self.hops) if self.hops else ""
        for place, (direction, relations) in enumerate(self.links):
            inside = f"v{2 * place + 1}{':' * bool(relations)}{'|'.join(relations)}{star}"
            path += f"{ARROWS[direction].format(inside)}(v{2 * place + 2}{self.labels[place + 1]})"
        where = _written(self.branches)
        returned = returned or ", ".join(f"v{slot}.id" for slot in self.slots)
        return f"MATCH {path} {'WHERE' * bool(where)} {where} RETURN {returned}"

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
        kinds = ({node["kind"], node.get("own_kind")} for (node,) in at[::2])
        fits_labels = all(kind & set(LABELS[label]) for kind, label in zip(kinds, self.labels, strict=True))
        return fits_labels and _is(True, self.branches or [[]], at)


def _written(branches):
    def term(first, rest):
        return f"v{first}{rest}" if isinstance(first, int) else f"{first} ({_written(rest)})"

    return " OR ".join(" AND ".join(term(*each) for each in branch) for branch in branches)


def _is(truth, branches, at):
    """Whether it is certainly true, or certainly false. A test of an edge with hops must be so at each."""

    def term(first, rest):
        if isinstance(first, int):
            return all((NODE_TESTS | EDGE_TESTS)[rest](record) is truth for record in at[first])
        return _is(truth != bool(first), rest, at)

    outer, inner = (any, all) if truth else (all, any)
    return outer(inner(term(*each) for each in branch) for branch in branches)


def _longer(trails, link, nodes, edges):
    direction, relations = link
    onward = {node["id"]: [] for node in nodes}
    for near, edge, far in product(nodes, edges, nodes):
        ends = (edge["source_id"], edge["target_id"])
        ways = {way for way, pair in (("out", ends), ("in", ends[::-1])) if pair == (near["id"], far["id"])}
        names = {edge["relation"], edge.get("own_relation")}
        if ways and (direction == "both" or names & {"competes_with", "near"}):
            ways = set(ARROWS)
        is_named = direction in ways and names & set(relations or RELATIONS)
        is_inverse = "cited_by" in relations and "cites" in names and ways - {direction}
        if is_named or is_inverse:
            onward[near["id"]].append([edge, far])
    return [trail + step for trail in trails for step in onward[trail[-1]["id"]]]
