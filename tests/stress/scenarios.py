"""What the process is doing when it is stopped. Each act makes at most one step, which must be whole or absent."""

import base64
import json
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from copy import copy
from typing import NamedTuple

from khive_desktop.store import file, rekeying
from khive_desktop.store.backups import making, restoring
from khive_desktop.store.backups.policy import Policy
from tests.packs.client import AGENT
from tests.store.released.making import FOLDER as RELEASED
from tests.stress.world import World, heed, rows_of

SECRETS = ("first passphrase", "second passphrase", "third passphrase")


class Act(NamedTuple):
    kind: str
    do: Callable[[World], object]
    #: Whether the product gives it to a child process.
    needs_child: bool = False
    #: How often it is aimed at, against the other acts of its scenario.
    weight: int = 12


class Scenario(NamedTuple):
    world: World
    acts: list[Act]
    #: What opening the store counts as.
    opening: str = "opening"


def words(chance, count):
    return " ".join("".join(chance.choices("etaoinshrdlu", k=chance.randint(3, 9))) for _ in range(count))


def _table(world, chance, name, rows):
    """People, each of whom knows the one before."""
    nodes, edges = world.inputs / f"{name}.csv", world.inputs / f"{name}-edges.csv"
    people = (f"{row},{name} {row},person,{words(chance, 25)}\n" for row in range(rows))
    nodes.write_text("id,name,kind,description\n" + "".join(people))
    edges.write_text("source,target,relation\n" + "".join(f"{row},{row - 1},knows\n" for row in range(1, rows)))
    return nodes, edges


def _attach(world, name, content):
    world.kg.attach(id=world.id(name), role="scan", bytes=base64.b64encode(content).decode())


def lived_in(folder, chance, *, rows=30, **options):
    """An open store with people, edges, a note of several pages, and an attachment."""
    world = World(folder, SECRETS, **options)
    file.create(world.path, SECRETS[0])
    world.open()
    world.kg.take(*_table(world, chance, "Person", rows))
    world.kg.note(words(chance, 2000), world.id("Person 1"))
    _attach(world, "Person 2", chance.randbytes(20_000))
    return world


def writes(folder, chance):
    text, items = words(chance, 3000), [{"kind": "concept", "name": words(chance, 3)} for _ in range(40)]
    proposed = {"kind": "add_subgraph", "entities": items[:5]}
    acts = (
        lambda w: w.kg.entity("Tides", description=text[:200], tags=["sea"]),
        lambda w: w.kg.note(text, w.id("Tides"), w.id("Person 3")),
        lambda w: w.kg.edge(w.id("Tides"), "introduced_by", w.id("Person 4")),
        lambda w: w.kg.update(id=w.id("Person 5"), description=text[:5000], properties={"born": 1815}),
        lambda w: w.kg.create(items=items, atomic=True),
        lambda w: w.kg.tag(ids=[w.id(f"Person {row}") for row in range(20)], add=["read"]),
        lambda w: w.kg.delete(id=w.id("Person 7"), hard=True),
        lambda w: w.kg("desktop.save_page", name="Reading", text="[[Tides]] and [[Person 9]] " + text[:900]),
        lambda w: w.kg.proposal(proposed, by=AGENT),
        lambda w: w.kg.review(id=w.kg.ids("proposal", proposer="scout")[0], decision="approve"),
        lambda w: w.kg("memory.remember", content=text[:300]),
    )
    return Scenario(lived_in(folder, chance), [Act("write", act) for act in acts])


def merges(folder, chance):
    def people(world, rows):
        return [world.id(f"Person {row}") for row in rows]

    def merge(world):
        into, *others = people(world, (0, 1, 2, 9))
        world.kg("desktop.merge", into_id=into, from_ids=others)

    acts = [
        Act("merge", merge),
        Act("merge", lambda w: w.kg.merge(into_id=w.id("Person 4"), from_id=w.id("Person 5"), force=True)),
        Act("merge", lambda w: w.kg("desktop.merge_groups", groups=[people(w, (n, n + 8)) for n in range(12, 20)])),
        Act("undo or redo", lambda w: w.kg.undo()),
        Act("undo or redo", lambda w: w.kg.redo()),
        Act("merge", lambda w: w.kg("desktop.merge_groups", groups=[people(w, (6, 7, 28))])),
    ]
    return Scenario(lived_in(folder, chance), acts)


def imports(folder, chance):
    world = lived_in(folder, chance)
    table, more = _table(world, chance, "Author", 120), _table(world, chance, "Editor", 40)
    (vault := folder / "vault").mkdir()
    for page in range(25):
        (vault / f"Page {page}.md").write_text(f"[[Page {page // 2}]] {words(chance, 150)}")
    acts = (
        lambda w: w.kg.take(*table),
        lambda w: w.kg("desktop.import_folder", path=str(vault)),
        lambda w: w.kg.take(*more),
    )
    return Scenario(world, [Act("import", act) for act in acts])


def big_imports(folder, chance):
    world = lived_in(folder, chance)
    table = _table(world, chance, "Author", 600)
    return Scenario(world, [Act("import in a child process", lambda w: w.kg.take(*table), needs_child=True)])


def attachments(folder, chance):
    large, small = chance.randbytes(1_500_000), chance.randbytes(50_000)
    acts = (
        lambda w: _attach(w, "Person 3", small),
        lambda w: w.kg("desktop.detach", id=w.id("Person 2"), role="scan"),
        lambda w: _attach(w, "Person 3", large),
    )
    return Scenario(lived_in(folder, chance), [Act("attachment", act) for act in acts])


def _back_up(world):
    making.back_up(world.path, world.key)


def _edit(name):
    return Act("write", lambda w: w.kg.entity(name), weight=0)


def backups(folder, chance):
    world = lived_in(folder, chance)
    Policy(recent=2, daily=0, weekly=0, monthly=0).save()
    for name in ("One", "Two"):
        world.kg.entity(name)
        _back_up(world)
    world.kg.entity("Three")
    return Scenario(world, [Act("backup", _back_up), _edit("Four"), Act("backup", _back_up)])


def restores(folder, chance):
    def restore(world):
        (backup,) = (each for each in world.backups() if each.occasion == "backup")
        restoring.restore(world.path, backup.path, world.key, let_go=world.close)

    world = lived_in(folder, chance)
    _back_up(world)
    world.kg.entity("After the backup")
    world.precious = world.kg.read(rows_of)
    return Scenario(world, [Act("restore", restore)])


def passphrase_changes(folder, chance):
    def change(world, passphrase):
        world.close()
        heed(rekeying.change_passphrase(world.path, world.key, passphrase, world.secondaries()))

    world = lived_in(folder, chance, has_secondary=True)
    world.kg("comm.send", to="scout", content=words(chance, 50))
    _back_up(world)
    world.kg.entity("After the backup")
    first, second = (Act("passphrase change", lambda w, new=new: change(w, new)) for new in SECRETS[1:])
    return Scenario(world, [first, Act("opening", World.open, weight=1), _edit("Between the changes"), second])


# A program that opens the store and leaves. If it finds no lock, it takes itself for the last and deletes the log.
_VISITOR = """
import sys, sqlcipher3
db = sqlcipher3.connect(sys.argv[1], timeout=0, isolation_level=None)
db.execute(sys.stdin.read())
try:
    db.execute("BEGIN IMMEDIATE")
    print("could write")
except sqlcipher3.OperationalError:
    pass
db.close()
"""


def _browse_and_visit(world):
    """Opens and closes each file, as a file dialog does. Returns whether another program could then write."""
    for each in world.folder.glob(f"{world.path.name}*"):
        each.open("rb").close()
    command = [sys.executable, "-I", "-c", _VISITOR, world.path]
    said = subprocess.check_output(command, input=world.key.pragma, text=True)
    assert world.path.with_name("graph.khive-wal").exists(), "the live log was deleted"
    return bool(said)


def file_dialogs(folder, chance):
    text = words(chance, 3000)

    def between_steps(world):
        _browse_and_visit(world)
        world.kg.entity("Between steps", description=text)

    def within_a_step(world):
        def describe(tx, name):
            (person,) = tx.entities_named(name)
            tx.save(person, person._replace(description=text))

        def job(tx):
            # So that pages spill into the log before the commit.
            tx.db.execute("PRAGMA cache_size = 1")
            describe(tx, "Person 3")
            assert not _browse_and_visit(world), "another program could write in the middle of a step"
            describe(tx, "Person 4")

        world.kg.write_unchecked(job)

    acts = [Act("write, after a file dialog", between_steps), Act("write, with a file dialog in it", within_a_step)]
    return Scenario(lived_in(folder, chance), [*acts, _edit("Afterwards")])


def migrations(folder, chance):
    world = World(folder, [json.loads((RELEASED / "format-1.json").read_bytes())["recovery_key"]])
    shutil.copyfile(RELEASED / "format-1.khive", world.path)
    return Scenario(world, [], opening="migration")


def half_steps(folder, chance):
    """A job that is wrong on purpose, to show that the harness can fail."""
    return Scenario(lived_in(folder, chance), [Act("write", lambda w: w.kg.entities(*"abcdefgh"))])


def lost_writes(folder, chance):
    """Likewise: it acknowledges at once, and writes only when the store closes."""

    def promise(world):
        close = world.kg.registry.close
        world.kg.registry.close = lambda: (world.kg.entity("Late"), close())

    return Scenario(lived_in(folder, chance), [Act("write", promise)])


#: Each with its share of the stops. The slowest start first.
SCENARIOS = {
    big_imports: 4,
    passphrase_changes: 15,
    writes: 20,
    merges: 17,
    imports: 12,
    backups: 14,
    attachments: 7,
    restores: 6,
    file_dialogs: 6,
    migrations: 5,
}


def set_up(make, folder, seed):
    scenario = make(folder / make.__name__, random.Random(seed))
    scenario.world.close()
    scenario.world.keep("start")
    # So that whatever the acts import on first use is there before each fork.
    (spare := copy(scenario.world)).open()
    for act in scenario.acts:
        if not act.needs_child:
            act.do(spare)
    spare.close()
    scenario.world.go_back("start")
    return scenario
