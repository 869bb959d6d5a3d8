"""Makes the small store that stands for the present format, and records what it answers.

Run `python -m tests.store.released.making` once for each released format, and commit its two files.
"""

import asyncio
import json
import tempfile
from pathlib import Path

import numpy as np

from khive_desktop import Pack
from khive_desktop.host.boot import BUILT_IN_PACKS
from khive_desktop.model.graph import ViewState
from khive_desktop.model.steps import Author
from khive_desktop.store import arrays, file, schema
from tests.packs.blob.files import as_text
from tests.packs.client import AGENT, Client
from tests.repositories import Repository

FOLDER = Path(__file__).parent
PASSPHRASE = "a store from 2026, kept for tests"


class Letters(Pack):
    """A model that no later version can change."""

    name = fingerprint = "letters"
    intentionally_verbless = True

    def embed(self, texts):
        return [[text.lower().count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in texts]

    def register_embedders(self, runtime):
        runtime.embedders[self.name] = self


def opened(path, key):
    return Client(path, key, packs=[*BUILT_IN_PACKS, Letters], embedding_model=Letters.name)


def fill(kg, scratch):
    (scratch / "vault").mkdir()
    (scratch / "vault" / "Tides.md").write_text("---\ntags: [sea]\n---\nRaised by the [[Moon]]. 潮汐\n")
    kg("desktop.add_folder", path=str(scratch / "vault"))
    (scratch / "people.csv").write_text("id,name,kind,born\n1,Ada Lovelace,person,1815\n2,A. Lovelace,person,\n")
    kg.take(scratch / "people.csv")
    ada, twin = (kg.get(id=name)["id"] for name in ("Ada Lovelace", "A. Lovelace"))
    paper = {"id": "1b9f6c1e-7a44-4c0d-8e52-3f6a9d20b7c1", "kind": "document", "name": "Notes", "keys": ["doi:10.1/a"]}
    head = {"format": "khive-kg", "version": "0.1", "namespace": "local", "exported_at": "2026-01-01T00:00:00Z"}
    (scratch / "papers.json").write_text(json.dumps(head | {"entities": [paper], "edges": []}))
    kg.take(scratch / "papers.json")
    engine = kg.entity("Analytical Engine", "project", tags=["brass"], properties={"year": 1837, "built": False})
    zurich, mistake, trashed = kg.entity("Zürich"), kg.entity("A mistake"), kg.entity("In the trash")
    kg.entity("Elsewhere", namespace="work")
    kg.edge(twin, "links_to", engine, weight=0.5, metadata={"labels": ["wrote about"]})
    kg.note("Was note G hers? The letters suggest so.", ada, kind="question", embedding_content="Was note G hers?")
    kg("desktop.save_page", name="Reading list", text="Start with [[Ada Lovelace]].")
    kg("desktop.merge", into_id=ada, from_ids=[twin])
    kg.update(id=engine, description="Designed, and never built.", add_aliases=["The Engine"])
    kg("desktop.not_duplicates", ids=[zurich, mistake])
    kg.delete(id=mistake, hard=True)
    kg.delete(id=trashed)
    approved, _ = (
        kg.proposal({"kind": "add_entity", "entity": {"kind": "person", "name": name}}, by=AGENT)
        for name in ("Charles Babbage", "Mary Somerville")
    )
    kg.review(id=approved, decision="approve")
    kg("desktop.trust_agent", name="scout")
    kg("desktop.set_rules", rules="# None yet.\n")
    kg("desktop.name_view", name="Engines")
    use_other_packs(kg, scratch, engine)
    asyncio.run(kg.registry.runtime.reindex())
    kg.entity("Waiting to be embedded")
    kg.tag(ids=[zurich], add=["undone"])
    kg.undo()
    state = ViewState(np.array([8, 16]), np.array([[1.5, -2], [3, 4]], np.float32), np.ones(2, np.uint8), {})
    store = kg.registry.runtime.store
    asyncio.run(store.write(Author("view"), lambda tx: arrays.write_view_state(tx, arrays.OVERVIEW, state)))


def use_other_packs(kg, scratch, holder):
    kg.attach(id=holder, role="plan.txt", bytes=as_text(b"The mill, and the store."), media_type="text/plain")
    kg.attach(id=holder, role="draft.txt", bytes=as_text(b"Held by the journal alone."))
    kg("desktop.detach", id=holder, role="draft.txt")
    memory = kg("memory.remember", content="The owner writes British English.", embedding_model=Letters.name)["id"]
    kg("brain.bind", profile_id=kg("brain.create_profile", name="keen")["id"], actor="scout")
    kg("brain.feedback", target_id=memory, signal="useful")
    kg("gtd.transition", id=kg("gtd.assign", title="Read note G")["id"], status="next")
    kg("comm.send", to="scout", subject="Letters", content="Look at those of 1843.")
    kg("stream.append", stream="readings", record={"page": 7})
    history = Repository(scratch / "cards")
    history.git("remote", "add", "origin", "https://example.org/ada/cards.git")
    history.commit("Punch the first card", "Punch the second")
    kg("git.digest", source=history.path, max_items=1)


def questions(kg):
    yield from (("list", {"kind": kind, "limit": 200}) for kind in ("entity", "note", "edge"))
    yield "list", {"kind": "entity", "namespace": "work"}
    yield "list", {"kind": "proposal", "proposer": "scout"}
    yield "list", {"kind": "event", "event_kind": "entity_merged"}
    yield from (("get", {"id": each, "include_deleted": True}) for each in kg.ids("entity"))
    yield from ((f"desktop.{verb}", {}) for verb in ("history", "rules"))
    yield "desktop.page", {"id": "Reading list"}
    yield "get", {"id": "Analytical Engine", "hydrate": ["plan.txt"]}
    yield from ((verb, {}) for verb in ("gtd.tasks", "brain.profiles", "brain.bindings"))
    yield "stream.read", {"stream": "readings"}


def row_counts(reader):
    tables = "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*'"
    names = sorted(name for (name,) in reader.db.execute(tables))
    return {name: reader.db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}


def outline(kg):
    return [kg.names(), [list(triple) for triple in kg.triples()], sorted(note["content"] for note in kg.items("note"))]


def main():
    path = FOLDER / f"format-{len(schema.MIGRATIONS)}.khive"
    key = file.create(path, PASSPHRASE)
    with tempfile.TemporaryDirectory() as scratch:
        with opened(path, key) as kg:
            fill(kg, Path(scratch))
            answers = [[verb, params, kg(verb, **params)] for verb, params in questions(kg)]
            counts = kg.read(row_counts)
        assert all(counts.values()), f"some tables are empty: {counts}"
        (copy := Path(scratch) / path.name).write_bytes(path.read_bytes())
        with opened(copy, key) as kg:
            undoing = []
            while (step := kg.undo())["name"] != "Import people.csv":
                undoing.append([step["name"], outline(kg)])
    Path(f"{path}-lock").unlink()
    record = {"recovery_key": key.recovery_key, "rows": counts, "answers": answers, "undoing": undoing}
    path.with_suffix(".json").write_text(json.dumps(record, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
