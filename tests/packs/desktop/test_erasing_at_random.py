"""Whatever was done with a marked record, and whatever is undone later, its marker is nowhere once it is erased."""

import random
from contextlib import suppress

import pytest

from khive_desktop import KhiveError
from khive_desktop.store.backups.making import back_up
from khive_desktop.store.backups.shelves import automatic_backups
from tests.packs.desktop.traces import file_holding, tables_holding

MARKER = "Zanzibarquokka"


class Player:
    """Only the marked records are ever given the marker. Merges carry it into the others."""

    def __init__(self, kg, seed):
        self.kg = kg
        self.random = random.Random(seed)
        self.entities = [kg.entity(f"{MARKER} itself", description=self.text(MARKER))]
        self.notes = [kg.note(self.text(MARKER))]
        self.marked = [*self.entities, *self.notes]
        self.entities += [kg.entity(f"Plain {n}", description=self.text("plain")) for n in range(3)]
        self.notes += [kg.note(self.text("plain")) for _ in range(2)]

    def text(self, word):
        lines = self.random.choice([1, 12])
        return "\n".join(f"{word} {self.random.getrandbits(64):x}" for _ in range(lines))

    def word_for(self, *records):
        return MARKER if set(records) & set(self.marked) else "plain"

    def edit(self):
        record = self.random.choice(self.entities + self.notes)
        field = "description" if record in self.entities else "content"
        now = self.kg.get(id=record)
        if now["id"] == record:
            self.kg.update(id=record, **{field: f"{now[field]}\n{self.text(self.word_for(record))}"})

    def describe(self):
        record = self.random.choice(self.entities)
        word = f"{self.word_for(record)}{self.random.randrange(99)}"
        if self.kg.get(id=record)["id"] == record:
            self.kg.update(id=record, **self.random.choice([{"name": word}, {"properties": {word: word}}]))

    def link(self):
        ends = self.random.sample(self.entities, 2)
        if all(self.kg.get(id=end)["id"] == end for end in ends):
            self.kg.edge(ends[0], "extends", ends[1], metadata={"why": "plain"})

    def merge(self):
        survivor, duplicate = self.random.sample(self.random.choice([self.entities, self.notes]), 2)
        strategy = self.random.choice(["union", "prefer_into", "prefer_from"])
        kind = "note" if survivor in self.notes else "entity"
        self.kg.merge(kind=kind, into_id=survivor, from_id=duplicate, strategy=strategy, force=True)

    def take_back(self):
        self.kg.undo(step=self.random.choice(self.kg.history(limit=1000)["steps"])["id"])

    def play(self, moves, count):
        for move in self.random.choices(moves, k=count):
            with suppress(KhiveError):
                move()


# In seed 82, a step is taken back that has nothing left to change. In 152, a survivor that took the marked
# name is renamed.
@pytest.mark.parametrize("seed", [*range(12), 82, 152])
def test_the_marker_is_nowhere_after_erasing(kg, store_path, store_key, seed):
    player = Player(kg, seed)
    moves = [player.edit, player.describe, player.link, player.merge, player.take_back, kg.undo, kg.redo]
    start = kg.last_step()
    player.play([player.edit, player.describe, player.link, player.merge], 8)
    back_up(store_path, store_key)
    for step in kg.history(limit=1000)["steps"]:
        if step["id"] > start and player.random.random() < 0.7:
            with suppress(KhiveError):
                kg.undo(step=step["id"])
    player.play([player.edit, player.merge, kg.undo, kg.redo], 6)
    back_up(store_path, store_key)

    # The user erases every record in which they can still see the marker.
    held = [row for row in kg.contents().values() if "kind" in row and MARKER in repr(row)]
    doomed = {*player.marked, *(row["id"] for row in held)}
    with suppress(KhiveError):
        doomed |= {kg.get(id=each)["id"] for each in doomed}
    for record in doomed:
        with suppress(KhiveError):
            kg.delete(id=record)
    assert kg("desktop.erase", ids=sorted(doomed))["unreached"] == []
    assert tables_holding(kg, MARKER) == []
    for backup in automatic_backups(store_path):
        assert file_holding(backup.path, store_key, MARKER) == []

    player.play(moves[-3:], 12)
    assert tables_holding(kg, MARKER) == []
