"""Finds the cycles of tasks that a step has closed, in the property `depends_on` and, apart from that, in edges."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Edge, Note, is_live
from khive_desktop.packs.gtd.dependencies import DEPENDS_ON, named_by
from khive_desktop.packs.gtd.task import TASK, Task
from khive_desktop.runtime.hooks import Fault
from khive_desktop.store.merges import survivor_ids
from khive_desktop.store.tables import NOTES
from khive_desktop.store.written import Written

MAX_STEPS = 20_000


class _Wait(NamedTuple):
    """One task waits for another, as `record` says."""

    source: str
    target: str
    record: Note | Edge


_Following = Callable[[str], Sequence[_Wait]]


class _Brought(NamedTuple):
    """A wait that the step has made. If it has only moved it, as a merge does, `formerly` is what it was."""

    wait: _Wait
    formerly: Sequence[_Wait] = ()


def cycles_in(written: Written) -> Iterator[Fault]:
    yield from _in_properties(written)
    yield from _in_edges(written)


def _in_properties(written: Written) -> Iterator[Fault]:
    """Through deleted tasks too, so that restoring one never closes a cycle."""
    reader = written.reader
    tasks = [(before, after) for before, after in written.nodes([TASK]) if isinstance(after, Note)]
    earlier = {after.id: before for before, after in tasks}
    live_before = {note.id for note in earlier.values() if note and is_live(note)}

    def waits(note: object, *, as_it_was: bool = False) -> list[_Wait]:
        if not (isinstance(note, Note) and note.kind == TASK):
            return []
        named = named_by(Task(note))
        survivors = survivor_ids(reader, set(named) - live_before if as_it_was else named)
        targets = (survivors.get(each, each) for each in named if survivors.get(each) != note.id)
        return [_Wait(note.id, target, note) for target in targets]

    @cache
    def now(task_id: str) -> list[_Wait]:
        return waits(reader.with_id(NOTES, task_id))

    @cache
    def before(task_id: str) -> list[_Wait]:
        return waits(earlier[task_id] if task_id in earlier else reader.with_id(NOTES, task_id), as_it_was=True)

    survivors = survivor_ids(reader, earlier)
    moved: dict[tuple[str, str], list[_Wait]] = defaultdict(list)
    for wait in (wait for task_id in earlier for wait in before(task_id)):
        moved[survivors.get(wait.source, wait.source), survivors.get(wait.target, wait.target)].append(wait)
    # Others come to wait for a survivor without any change to their own rows.
    grown = set(survivors.values())
    brought = []
    for task_id in (each for each in earlier if each not in survivors):
        had = set() if task_id in grown else {wait.target for wait in before(task_id)}
        brought += [_Brought(wait, moved[task_id, wait.target]) for wait in now(task_id) if wait.target not in had]
    return _closed_by(brought, now, before)


def _in_edges(written: Written) -> Iterator[Fault]:
    reader = written.reader
    joinings = written.joinings_from_notes(DEPENDS_ON)
    of_tasks = set(reader.ids_in(NOTES, (each.after.source_id for each in joinings))) if joinings else set()
    joined = {each.after.seq for each in joinings}
    moved_from: dict[str, list[_Wait]] = defaultdict(list)
    brought = []
    for old, edge in joinings:
        if edge.source_id in of_tasks:
            formerly = [_Wait(old.source_id, old.target_id, old)] if old and old.relation == DEPENDS_ON else []
            brought.append(_Brought(_Wait(edge.source_id, edge.target_id, edge), formerly))
            for wait in formerly:
                moved_from[wait.source].append(wait)

    @cache
    def now(task_id: str) -> list[_Wait]:
        note = reader.with_id(NOTES, task_id)
        edges = filter(is_live, reader.edges_from([note.seq]) if note else [])
        return [_Wait(task_id, edge.target_id, edge) for edge in edges if edge.relation == DEPENDS_ON]

    def before(task_id: str) -> list[_Wait]:
        return [wait for wait in now(task_id) if wait.record.seq not in joined] + moved_from[task_id]

    return _closed_by(brought, now, before)


def _closed_by(brought: Sequence[_Brought], now: _Following, before: _Following) -> Iterator[Fault]:
    if not brought:
        return
    reached = _reached([each.wait.source for each in brought], [each.wait.target for each in brought], now)
    if reached is None:
        message = f"the dependencies run past {MAX_STEPS:,} steps, too far to check for a cycle"
        yield Fault(brought[0].wait.record, InvalidInput(message, field=DEPENDS_ON))
        return
    tangled = _tangled(reached)
    for wait, formerly in brought:
        cycle = _cycle_through(wait, lambda task_id: now(task_id) if task_id in tangled else ())
        if cycle and not any(_cycle_through(each, before) for each in formerly):
            message = "a dependency cycle: the task that this one waits for is waiting for this one"
            if wait.source == wait.target:
                message = "a task cannot depend on itself"
            yield Fault(wait.record, InvalidInput(message, field=DEPENDS_ON), [each.record.seq for each in cycle])


def _reached(written: Sequence[str], starts: Sequence[str], following: _Following) -> dict[str, set[str]] | None:
    """What each task on the way waits for, in one walk for the whole step. Only tasks that it did not write count."""
    free = set(written)
    reached: dict[str, set[str]] = {}
    waiting = list(starts)
    steps = 0
    while waiting:
        if (task_id := waiting.pop()) not in reached:
            reached[task_id] = {wait.target for wait in following(task_id)}
            waiting += reached[task_id]
            steps += 0 if task_id in free else len(reached[task_id])
            if steps > MAX_STEPS:
                return None
    return reached


def _tangled(targets: Mapping[str, set[str]]) -> set[str]:
    """What is left when the tasks that wait for none, or that none waits for, are taken away again and again."""
    onwards = {task_id: set(each) for task_id, each in targets.items()}
    backwards: dict[str, set[str]] = {task_id: set() for task_id in targets}
    for source, each in targets.items():
        for target in each:
            backwards[target].add(source)
    left = set(targets)
    doubtful = list(targets)
    while doubtful:
        task_id = doubtful.pop()
        if task_id in left and not (onwards[task_id] and backwards[task_id]):
            left.remove(task_id)
            for target in onwards[task_id]:
                backwards[target].discard(task_id)
            for source in backwards[task_id]:
                onwards[source].discard(task_id)
            doubtful += onwards[task_id] | backwards[task_id]
    return left


def _cycle_through(first: _Wait, following: _Following) -> list[_Wait]:
    """The shortest, or nothing."""
    led_here = {first.target: first}
    waiting = deque([first.target])
    while waiting and first.source not in led_here:
        for wait in following(waiting.popleft()):
            if wait.target not in led_here:
                led_here[wait.target] = wait
                waiting.append(wait.target)
    cycle = [led_here[first.source]] if first.source in led_here else []
    while cycle and cycle[-1] is not first:
        cycle.append(led_here[cycle[-1].source])
    return cycle
