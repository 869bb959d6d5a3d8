"""Random writes, undos and reversals, with the graph's promises checked after each."""

import asyncio
import random
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from khive_desktop.model.errors import REFUSALS
from khive_desktop.model.records import Entity, is_live
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.steps import Author
from khive_desktop.model.text import folded
from khive_desktop.store.tables import EDGES, ENTITIES, NOTES, PROPOSALS, VIEWS
from khive_desktop.store.text_index import document
from tests.packs.client import NO_SUCH_ID, Client

choices = st.integers(0, 60)
words = st.sampled_from(["tide", "Tides", "moon", "Gödel", "潮汐", "C++"])
relations = st.sampled_from(["extends", "competes_with", "links_to", "supersedes", "annotates", "owns"])
properties = st.dictionaries(st.sampled_from("ab"), words | st.none() | st.booleans())
tags = st.lists(words, max_size=2)
NODES, GRAPH = (ENTITIES, NOTES), (ENTITIES, NOTES, EDGES)


def check_edges(reader, ontology):
    edges = reader.select(EDGES)
    ends = reader.endpoints(seq for edge in edges for seq in (edge.source_seq, edge.target_seq))
    for edge in edges:
        source, target = ends[edge.source_seq], ends[edge.target_seq]
        assert (source.id, target.id) == (edge.source_id, edge.target_id)
        assert not any(isinstance(end, Entity) and end.merged_into for end in (source, target))
        assert source.id < target.id or not RELATIONS[edge.relation].symmetric
        ontology.check_ends(edge.relation, source, target)


def check_indexes(tx):
    for table in NODES:
        index, live = f"{table.name}_text", list(filter(is_live, tx.select(table)))
        tx.db.execute(f"INSERT INTO {index} ({index}) VALUES ('integrity-check')")
        assert set(tx.db.execute(f"SELECT rowid, name, body FROM {index}")) == {(n.seq, *document(n)) for n in live}
    live = filter(is_live, tx.select(ENTITIES))
    names = {(e.seq, folded(name)) for e in live for name in (e.name, *(entry["alias"] for entry in e.aliases))}
    assert set(tx.db.execute("SELECT seq, folded FROM entity_names")) == names


class RandomWrites(RuleBasedStateMachine):
    """`done` holds the state before each step that undo would take back, and `undone` the state after each."""

    def __init__(self):
        super().__init__()
        self.resources = ExitStack()
        # Ids decide the stored order of a symmetric edge, so they too must repeat from run to run.
        self.resources.enter_context(mock.patch("os.urandom", random.Random(0).randbytes))
        self.folder = Path(self.resources.enter_context(tempfile.TemporaryDirectory()))
        self.kg = self.resources.enter_context(Client())
        self.done, self.undone = [], []

    def any_of(self, tables, choice):
        records = self.kg.read(lambda reader: [record for table in tables for record in reader.select(table)])
        return records[choice % len(records)].id if records else NO_SUCH_ID

    def write(self, verb, /, **params):
        before, steps = self.kg.contents(), self.kg.history(limit=1)
        with suppress(*REFUSALS):
            self.kg(verb, **params)
        if self.kg.history(limit=1) == steps:
            assert self.kg.contents() == before
        else:
            self.done.append(before)
            self.undone.clear()

    @initialize()
    def start_with_a_tangle(self):
        self.write("create", kind="concept", items=[{"name": name} for name in "ABCD"])
        for n in range(4):
            self.link(n, n + 1, "extends", "x")
            self.link(n, n + 2, "competes_with", "y")
        self.annotate("moon", [0, 5])
        self.annotate("tide", [0, 7, 14])

    @rule(kind=st.sampled_from(["concept", "person"]), name=words, fields=properties, tags=tags)
    def create(self, kind, name, fields, tags):
        self.write("create", kind=kind, name=name, properties=fields, tags=tags)

    @rule(content=words, about=st.lists(choices, max_size=3))
    def annotate(self, content, about):
        self.write("create", kind="note", content=content, annotates=[self.any_of(GRAPH, n) for n in about])

    @rule(a=choices, b=choices, relation=relations, label=words)
    def link(self, a, b, relation, label):
        tables = ([NOTES], GRAPH) if relation == "annotates" else ([ENTITIES], [ENTITIES])
        ends = {"source_id": self.any_of(tables[0], a), "target_id": self.any_of(tables[1], b)}
        self.write("link", **ends, relation=relation, metadata={"labels": [label]}, resurrect=True)

    @rule(n=choices, patch=st.fixed_dictionaries({}, optional={"name": words, "properties": properties, "tags": tags}))
    def update(self, n, patch):
        self.write("update", id=self.any_of(NODES, n), **patch)

    @rule(n=choices, relation=relations)
    def change_relation(self, n, relation):
        self.write("update", id=self.any_of([EDGES], n), relation=relation)

    @rule(n=choices, hard=st.booleans())
    def delete(self, n, hard):
        self.write("delete", id=self.any_of(GRAPH, n), hard=hard)

    @rule(n=choices)
    def restore(self, n):
        gone = [row["id"] for row in self.kg.contents().values() if row.get("deleted_at")] or [NO_SUCH_ID]
        self.write("restore", id=gone[n % len(gone)])

    @rule(a=choices, b=choices, notes=st.booleans(), strategy=st.sampled_from(["prefer_from", "union", None]))
    def merge(self, a, b, notes, strategy):
        into, other = (self.any_of([NOTES if notes else ENTITIES], n) for n in (a, b))
        if strategy:
            kind = "note" if notes else "entity"
            self.write("merge", into_id=into, from_id=other, kind=kind, strategy=strategy, force=True)
        else:
            self.write("desktop.merge", into_id=into, from_ids=[other])

    @rule(a=choices, b=choices, decision=st.sampled_from(["approve", "reject", "comment"]))
    def propose_and_review(self, a, b, decision):
        changeset = {"kind": "merge_entities", "into": self.any_of([ENTITIES], a), "from": self.any_of([ENTITIES], b)}
        self.write("propose", title="t", description="d", changeset=changeset)
        self.write("review", id=self.any_of([PROPOSALS], a), decision=decision)

    @rule(name=st.sampled_from("vw"), remove=st.booleans())
    def keep_views(self, name, remove):
        if remove:
            self.write("desktop.delete_view", id=self.any_of([VIEWS], 0))
        self.write("desktop.name_view", name=name)

    @rule(name=words, edges=st.lists(st.tuples(st.sampled_from("12A"), st.sampled_from("23B"), relations), max_size=4))
    def import_tables(self, name, edges):
        nodes, links = self.folder / "nodes.csv", self.folder / "edges.csv"
        nodes.write_text(f"id,name\n1,one\n2,two\n3,{name}\n", "utf-8")
        links.write_text("\n".join(["source,target,relation", *map(",".join, edges)]))
        self.write("desktop.import", paths=[str(nodes), str(links)])

    @rule(back=st.integers(0, 8))
    def reverse_an_older_step(self, back):
        self.write("desktop.undo", step=self.kg.last_step() - back)

    @rule(count=st.integers(1, 3))
    def undo(self, count):
        for _ in self.done[:count]:
            self.undone.append(self.kg.contents())
            self.kg.undo()
            assert self.kg.contents() == self.done.pop()

    @rule(count=st.integers(1, 3))
    def redo(self, count):
        for _ in self.undone[:count]:
            self.done.append(self.kg.contents())
            self.kg.redo()
            assert self.kg.contents() == self.undone.pop()

    @invariant()
    def the_graph_is_sound(self):
        runtime = self.kg.registry.runtime
        self.kg.read(lambda reader: check_edges(reader, runtime.ontology))
        asyncio.run(runtime.store.write(Author("check"), check_indexes))
        views = [view.name for view in self.kg.read(lambda reader: reader.select(VIEWS))]
        assert len(views) == len(set(views))

    def teardown(self):
        with self.resources:
            steps = len(self.done)
            self.undo(steps)
            assert self.kg.contents() == {}
            self.the_graph_is_sound()
            self.redo(steps)
            self.the_graph_is_sound()


TestRandomWrites = RandomWrites.TestCase
TestRandomWrites.settings = settings(max_examples=20, stateful_step_count=30)
