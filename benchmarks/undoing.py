"""What it costs to take back each kind of step, against taking it, at two sizes."""

import base64
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.history import Caller, fresh_store, prose
from benchmarks.measuring import cost
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table

Act = Callable[[], object]
_SIZES = (1000, 10_000)
_BATCH = 1000


def _entities(call: Caller, count: int, kind: str = "concept") -> list[str]:
    ids = []
    for start in range(0, count, _BATCH):
        numbers = range(start, min(count, start + _BATCH))
        items = [{"name": f"Thing {number}", "description": prose(12, number)} for number in numbers]
        ids += [each["result"]["id"] for each in call("create", kind=kind, items=items)["results"]]
    return ids


def _link(call: Caller, source: str, targets: list[str], relation: str = "extends") -> None:
    for start in range(0, len(targets), _BATCH):
        batch = targets[start : start + _BATCH]
        call("link", links=[{"source_id": source, "target_id": each, "relation": relation} for each in batch])


def merge_of_a_hub(call: Caller, size: int, folder: Path) -> Act:
    """The survivor has every other edge already, so that moving and dropping alternate."""
    into, hub, *spokes = _entities(call, size + 2)
    _link(call, hub, spokes)
    _link(call, into, spokes[::2])
    return lambda: call("desktop.merge", into_id=into, from_ids=[hub])


def merge_of_a_hub_by_khive(call: Caller, size: int, folder: Path) -> Act:
    into, hub, *spokes = _entities(call, size + 2)
    _link(call, hub, spokes)
    return lambda: call("merge", into_id=into, from_id=hub, force=True)


def merge_of_groups(call: Caller, size: int, folder: Path) -> Act:
    hub, *ids = _entities(call, size // 2 + 1)
    _link(call, hub, ids)
    return lambda: call("desktop.merge_groups", groups=[ids[at : at + 2] for at in range(0, len(ids), 2)])


def importing(call: Caller, size: int, folder: Path) -> Act:
    draw = random.Random(size)
    nodes, edges = folder / "nodes.csv", folder / "edges.csv"
    nodes.write_text("id,name,description\n" + "".join(f"{n},Thing {n},{prose(12, n)}\n" for n in range(size)))
    edges.write_text("source,target\n" + "".join(f"{n},{draw.randrange(n)}\n" for n in range(1, size)))
    return lambda: call("desktop.import", paths=[str(nodes), str(edges)])


def adding(call: Caller, size: int, folder: Path) -> Act:
    return lambda: _entities(call, size // 10)


def tagging(call: Caller, size: int, folder: Path) -> Act:
    ids = _entities(call, size)
    return lambda: call("desktop.tag", ids=ids, add=["read"])


def deleting(call: Caller, size: int, folder: Path) -> Act:
    ids = _entities(call, size)
    return lambda: call("desktop.delete", ids=ids)


def restoring(call: Caller, size: int, folder: Path) -> Act:
    ids = _entities(call, size)
    call("desktop.delete", ids=ids)
    return lambda: call("desktop.restore", ids=ids)


def hard_delete_of_a_hub(call: Caller, size: int, folder: Path) -> Act:
    hub, *spokes = _entities(call, size + 1)
    _link(call, hub, spokes)
    return lambda: call("delete", id=hub, hard=True)


def reclassifying_a_hub(call: Caller, size: int, folder: Path) -> Act:
    hub, *spokes = _entities(call, size + 1)
    _link(call, hub, spokes)
    _link(call, hub, spokes[::2], "links_to")
    return lambda: call("desktop.reclassify", id=hub, kind="person")


def approving(call: Caller, size: int, folder: Path) -> Act:
    def propose(number: int) -> Any:
        changeset = {"kind": "add_entity", "entity": {"kind": "concept", "name": f"Thing {number}"}}
        return call("propose", title="Add it", description="It is missing", changeset=changeset)["id"]

    ids = [propose(number) for number in range(size // 5)]
    return lambda: call("desktop.review", ids=ids, decision="approve")


def reading_a_folder(call: Caller, size: int, folder: Path) -> Act:
    (vault := folder / "vault").mkdir()
    for number in range(size // 5):
        (vault / f"Page {number}.md").write_text(f"{prose(200, number)} [[Page {number // 2}]] [[Topic {number % 50}]]")
    return lambda: call("desktop.add_folder", path=str(vault))


def attaching(call: Caller, size: int, folder: Path) -> Act:
    (holder,) = _entities(call, 1)
    content = base64.b64encode(random.Random(size).randbytes(size * 100)).decode()
    return lambda: call("attach", id=holder, role="scan", bytes=content)


def editing_a_page(call: Caller, size: int, folder: Path) -> Act:
    text = prose(size * 10, size)
    page = call("desktop.save_page", name="Long", text=text)["entity"]["id"]
    return lambda: call("desktop.save_page", id=page, text=f"First {text} last")


def writing_a_page(call: Caller, size: int, folder: Path) -> Act:
    _entities(call, size)
    text = prose(size, size)
    return lambda: call("desktop.save_page", name="Long", text=text)


STEPS = (
    merge_of_a_hub,
    merge_of_a_hub_by_khive,
    merge_of_groups,
    importing,
    adding,
    tagging,
    deleting,
    restoring,
    hard_delete_of_a_hub,
    reclassifying_a_hub,
    approving,
    reading_a_folder,
    attaching,
    editing_a_page,
    writing_a_page,
)


def _measure(prepare: Callable[[Caller, int, Path], Act], size: int) -> list[Figure]:
    with scratch_folder() as folder, fresh_store(folder) as call:
        _, doing = cost(prepare(call, size, folder))
        step = call("desktop.history", limit=1)["steps"][0]["id"]
        taken = {"undo": cost(lambda: call("desktop.undo")), "redo": cost(lambda: call("desktop.redo"))}
        if call("desktop.history", step=step, limit=1)["steps"][0]["parts"]:
            taken["take back one part"] = cost(lambda: call("desktop.undo", step=step, part=1))
        call("create", kind="concept", name="A later step")
        taken["take back, after a later step"] = cost(lambda: call("desktop.undo", step=step))
    title = Figure(f"{prepare.__name__.replace('_', ' ')}, size {size:,}", 1000 * doing, "ms")
    return [title, *(Figure(f"  {name}", cpu / doing, "times", at_most=3) for name, (_, cpu) in taken.items())]


def main() -> None:
    chosen = [step for step in STEPS if step.__name__ in sys.argv[1:]] or STEPS
    figures = (figure for step in chosen for size in _SIZES for figure in _measure(step, size))
    print_table("Taking a step back, against taking it (CPU time, with child processes)", figures)


if __name__ == "__main__":
    main()
