"""Calls verbs without `await`, and looks at the rows that they leave."""

import asyncio
from functools import partial

import pytest

from khive_desktop import Identity, KhiveError
from khive_desktop.host.boot import boot
from khive_desktop.model.steps import Author, Origin
from khive_desktop.store.tables import EVENTS, TABLES

AGENT = Identity(actor_id="scout", origin=Origin.AGENT)
NO_SUCH_ID = "00000000-0000-4000-8000-000000000000"


def pick(record, *names):
    return tuple(record[name] for name in names)


def contents_of(reader):
    """Every journaled row, without the two fields that an undo moves forward too."""
    return {
        row["seq"]: {name: value for name, value in row.items() if name not in ("version", "updated_at")}
        for table in TABLES.values()
        if table is not EVENTS
        for row in (record._asdict() for record in reader.scan(table))
    }


class Client:
    """`client.get(id=…)` is `client("get", id=…)`, and `client.undo()` is `client("desktop.undo")`."""

    def __init__(self, path=None, key=None, **options):
        self._boot = partial(boot, path, key, **options)
        self.registry = self._boot()

    def __call__(self, verb, /, by=None, **params):
        return asyncio.run(self.registry.dispatch_with_identity(verb, params, by))

    def __getattr__(self, verb):
        return partial(self, f"desktop.{verb}" if verb in ("undo", "redo", "history", "tag") else verb)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.registry.close()

    def restart(self):
        self.registry.close()
        self.registry = self._boot()

    def read(self, query):
        return asyncio.run(self.registry.runtime.store.read(query))

    def write_unchecked(self, job):
        """For rows that no verb would write, such as those from when other packs were loaded."""

        def unchecked(tx):
            tx.rules = None
            job(tx)

        asyncio.run(self.registry.runtime.store.write(Author("test"), unchecked))

    def contents(self):
        return self.read(contents_of)

    def refused(self, verb, /, **params):
        """The error of a call that must fail and change nothing."""
        before = self.contents(), self.history()
        with pytest.raises(KhiveError) as failure:
            self(verb, **params)
        assert (self.contents(), self.history()) == before
        return failure.value

    def entity(self, name, kind="concept", **fields):
        return self.create(kind=kind, name=name, **fields)["id"]

    def entities(self, *names, kind="concept"):
        return [self.entity(name, kind) for name in names]

    def note(self, content, *about, kind="observation", **fields):
        return self.create(kind=kind, content=content, annotates=list(about), **fields)["id"]

    def edge(self, source, relation, target, **fields):
        return self.link(source_id=source, relation=relation, target_id=target, **fields)["id"]

    def proposal(self, changeset, **params):
        return self.propose(title="A change", description="A reason", changeset=changeset, **params)["id"]

    def items(self, kind, **filters):
        return self.list(kind=kind, limit=1000, **filters)["items"]

    def ids(self, kind, **filters):
        return [item["id"] for item in self.items(kind, **filters)]

    def names(self, **filters):
        return sorted(entity["name"] for entity in self.items("entity", **filters))

    def triples(self):
        name = {entity["id"]: entity["name"] for entity in self.items("entity")}.get
        return sorted((name(e["source_id"], "?"), e["relation"], name(e["target_id"], "?")) for e in self.items("edge"))

    def events(self, kind, **filters):
        """Oldest first."""
        return self.items("event", event_kind=kind, **filters)[::-1]

    def found(self, query, kind="entity", **filters):
        return [hit["title"] for hit in self.search(kind=kind, query=query, **filters)]

    def last_step(self):
        return self.history(limit=1)["steps"][0]["id"]

    def take(self, *paths, **options):
        return self("desktop.import", paths=[str(path) for path in paths], **options)
