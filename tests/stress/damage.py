"""Damages a store's files, then asks it everything. Each answer must be the right one, or say what is wrong."""

import random
import re
import shutil
import zipfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from khive_desktop import StorageError
from khive_desktop.store import checking, store
from khive_desktop.store.backups import making
from khive_desktop.store.file import PAGE_BYTES
from khive_desktop.store.keys import SALT_BYTES
from tests.stress.scenarios import lived_in, words

OUTCOMES = {
    "opening": "Refused at opening",
    "reading": "Refused where it is read",
    "check": "All answers right; `check` finds it",
    "harmless": "No harm done",
}
_CLEAR = re.compile("damaged|cut short|it is empty")


def _flip(content, at, chance):
    content[at] ^= 1 << chance.randrange(8)


def _a_page(content, chance):
    start = chance.randrange(len(content) // PAGE_BYTES) * PAGE_BYTES
    return slice(start, start + PAGE_BYTES)


def flip_anywhere(content, chance):
    _flip(content, chance.randrange(len(content)), chance)


def flip_in_salt(content, chance):
    _flip(content, chance.randrange(SALT_BYTES), chance)


def flip_in_first_page(content, chance):
    _flip(content, chance.randrange(SALT_BYTES, PAGE_BYTES), chance)


def flip_in_log_headers(content, chance):
    frame = 32 + chance.randrange(len(content) // (PAGE_BYTES + 24)) * (PAGE_BYTES + 24)
    _flip(content, chance.choice([chance.randrange(32), frame + chance.randrange(24)]), chance)


def zero_a_page(content, chance):
    content[_a_page(content, chance)] = bytes(PAGE_BYTES)


def misplace_a_page(content, chance):
    while (source := _a_page(content, chance)) == (target := _a_page(content, chance)):
        pass
    content[target] = content[source]


def cut(content, chance):
    anywhere, near_an_end = chance.randrange(len(content)), chance.choice([1, -1]) * chance.randrange(1, 2 * PAGE_BYTES)
    del content[chance.choice([anywhere, anywhere // PAGE_BYTES * PAGE_BYTES, near_an_end]) :]


def empty(content, chance):
    content.clear()


#: The state that is damaged, the file, and how.
DAMAGES = {
    "a flipped bit": ("closed", "", flip_anywhere),
    "a flipped bit in the salt": ("closed", "", flip_in_salt),
    "a flipped bit in the first page": ("closed", "", flip_in_first_page),
    "a page of zeros": ("closed", "", zero_a_page),
    "a page in another's place": ("closed", "", misplace_a_page),
    "cut short": ("closed", "", cut),
    "after a crash: a flipped bit": ("crashed", "", flip_anywhere),
    "after a crash: cut short": ("crashed", "", cut),
    "after a crash: a flipped bit in `-wal`": ("crashed", "-wal", flip_anywhere),
    "after a crash: the same in its headers": ("crashed", "-wal", flip_in_log_headers),
    "after a crash: `-wal` cut short": ("crashed", "-wal", cut),
    "after a crash: a flipped bit in `-shm`": ("crashed", "-shm", flip_anywhere),
    "after a crash, with `-shm` lost: a flipped bit in `-wal`": ("copied", "-wal", flip_anywhere),
    "after a crash, with `-shm` lost: `-wal` cut short": ("copied", "-wal", cut),
    "after a crash: `-wal` emptied": ("crashed", "-wal", empty),
}


def _export(world, name):
    """A refused export must leave no file."""
    (path := world.inputs / name).unlink(missing_ok=True)
    try:
        world.kg("desktop.export", path=str(path))
    except StorageError:
        assert not path.exists()
        raise
    if path.suffix != ".zip":
        return path.read_bytes()
    with zipfile.ZipFile(path) as package:
        return [package.read(part) for part in package.namelist() if part != "manifest.json"]


def _edit(world, record):
    """A write must not carry damage over into a sound page."""
    world.kg.update(id=record, properties={"edited": True})
    return {name: value for name, value in world.kg.get(id=record).items() if name != "updated_at"}


class Trial:
    """A store with many long texts, since SQLCipher's own checks miss damage to the last page of one."""

    def __init__(self, folder, chance):
        self.world = world = lived_in(folder / "damage", chance)
        kg = world.kg
        self._long = [kg.note(words(chance, 1300)) for _ in range(4)]
        self._long += [kg.entity(f"Long {n}", description=words(chance, 1300)) for n in range(4)]
        world.close()
        world.keep("closed")
        # The log stays as it is, and with no audit rows after it, it ends in a step.
        with patch.multiple(store, _EVENT_DELAY_SECONDS=3600, FOLD_EVERY_SECONDS=3600):
            world.open()
            for number in range(3):
                world.kg.entity(f"Before the crash {number}", description=words(chance, 100))
        world.keep("crashed")
        world.close()
        shutil.copytree(world.inputs / "crashed", world.inputs / "copied", ignore=shutil.ignore_patterns("*-shm"))
        self._right = {}
        for state in ("closed", "crashed", "copied"):
            world.go_back(state)
            self._right[state] = self._answers()
            assert not any(isinstance(answer, StorageError) for answer in self._right[state])

    def _questions(self):
        world, kg = self.world, self.world.kg
        yield from (lambda each=each: kg.get(id=each) for each in self._long)
        yield from (lambda kind=kind: kg.items(kind) for kind in ("entity", "note", "edge"))
        yield from (lambda kind=kind: kg.search(kind=kind, query="person e") for kind in ("entity", "note"))
        yield lambda: kg.get(id="Person 2", hydrate=["scan"])
        yield lambda: kg.query(query="MATCH (a)-[r]->(b) RETURN a.name, b.name")
        yield kg.history
        yield lambda: _export(world, "out.graphml")
        yield lambda: _export(world, "out.zip")
        yield lambda: _edit(world, self._long[-1])

    def _answers(self):
        answers = []
        self.world.open()
        try:
            for question in self._questions():
                try:
                    answers.append(question())
                except StorageError as error:
                    answers.append(error)
        finally:
            self.world.close()
        return answers

    def _passes_check(self):
        """If not, no backup may be made of it either, unless the copy is sound."""
        world = self.world
        with world.leaving_no_trace():
            try:
                if checking.is_sound(checking.check(world.path, world.key_of(world.path)[1])):
                    return True
                made, _ = making.back_up(world.path, world.key)
            except StorageError as error:
                _assert_clear(error)
            else:
                assert checking.is_sound(checking.check(made.path, world.key))
        return False

    def outcome(self, state, suffix, damage, chance):
        self.world.go_back(state)
        path = Path(f"{self.world.path}{suffix}")
        damage(content := bytearray(path.read_bytes()), chance)
        path.write_bytes(content)
        passes_check = self._passes_check()
        try:
            answers = self._answers()
        except StorageError as error:
            _assert_clear(error)
            assert not passes_check
            if state == "closed" or suffix == "-wal":
                assert path.read_bytes() == content, "a refused file was changed"
            return "opening"
        refusals = [answer for answer in answers if isinstance(answer, StorageError)]
        for number, (answer, right) in enumerate(zip(answers, self._right[state], strict=True)):
            assert answer in refusals or answer == right, f"wrong data in answer {number}"
        for refusal in refusals:
            _assert_clear(refusal)
        assert not passes_check or (state != "closed" and not refusals), "`check` missed it"
        return "reading" if refusals else "harmless" if passes_check else "check"


def _assert_clear(error):
    assert _CLEAR.search(error.reason), error.reason


def damage_everything(folder, seed, each):
    chance = random.Random(seed)
    trial, tally = Trial(folder, chance), Counter()
    for name, damage in DAMAGES.items():
        for number in range(each):
            try:
                tally[name, trial.outcome(*damage, chance)] += 1
            except Exception as error:
                error.add_note(f"{name}, number {number}")
                raise
    return tally
