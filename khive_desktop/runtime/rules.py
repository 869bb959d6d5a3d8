"""The one place where the packs' rules judge the rows that a write leaves, whichever verb wrote them."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Edge, Entity, GraphRecord, is_live, quoted
from khive_desktop.model.values import Json
from khive_desktop.runtime.examining import Questions, examine
from khive_desktop.runtime.hooks import Fault, KindHook
from khive_desktop.runtime.settings import RuntimeSettings
from khive_desktop.store import journal
from khive_desktop.store.child_writer import InParent
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.written import Rewrite, Written

#: Where a record came from, such as a file and a line.
Place = Callable[[GraphRecord], str | None]

_ACCEPTING = KindHook()
_OF_NODES = ("validate_entity_update", "validate_note_update")
_NEEDING_THE_STORE = ("settle_note", "note_written", "edge_written", "merged_note", "follow_merge", "faults")
_ASKED_TOGETHER = 2000


def _defines(hook: KindHook, method: str) -> bool:
    if isinstance(hook, _Absent):
        return method in hook.methods
    return getattr(getattr(hook, method), "__func__", None) is not getattr(KindHook, method)


def _is_shipped(hook: KindHook) -> bool:
    return type(hook).__module__.startswith("khive_desktop.")


def _examine_for_child(hook: KindHook, questions: Questions) -> list[Fault]:
    """The child may not know a pack's own class of error."""

    def known(error: KhiveError) -> KhiveError:
        base: type[KhiveError] = next(each for each in type(error).__mro__ if each.__module__ == KhiveError.__module__)
        return base(error.reason, **error.details)

    return [fault._replace(error=known(fault.error)) for fault in examine(hook, questions)]


class _Absent(KindHook):
    """In a child process, stands for a hook that stays in the parent, where its code and its state are."""

    def __init__(self, hook: KindHook) -> None:
        self.methods = {method for method in (*_OF_NODES, "validate_links") if _defines(hook, method)}
        self.examine = InParent(partial(_examine_for_child, hook))


class KindRules:
    """A store's `rules`. They refuse the first fault that the step itself has brought."""

    def __init__(self, hooks: Mapping[str, KindHook], settings: RuntimeSettings) -> None:
        self.hooks = hooks
        self.settings = settings

    def __reduce__(self) -> tuple[Any, ...]:
        sent = {id(hook): hook if _is_shipped(hook) else _Absent(hook) for hook in self.hooks.values()}
        return KindRules, ({kind: sent[id(hook)] for kind, hook in self.hooks.items()}, self.settings)

    @property
    def hold_in_a_child(self) -> bool:
        """Not if a hook that stays in the parent has to read the transaction."""
        staying = (hook for hook in self.hooks.values() if not _is_shipped(hook))
        return not any(_defines(hook, method) for hook in staying for method in _NEEDING_THE_STORE)

    def hook(self, kind: str) -> KindHook:
        return self.hooks.get(kind, _ACCEPTING)

    def __call__(
        self, tx: Transaction, *, patch: Json | None = None, as_one: bool = False, place: Place | None = None
    ) -> None:
        written = Written(tx, tx.unchecked)
        fault = next(self.brought(tx, written, Questions(patch=patch, as_one=as_one)), None)
        if fault is None:
            return
        where = place(fault.record) if place else None
        if where is None and (as_one or len(written) == 1):
            raise fault.error
        reason = ": ".join(filter(None, (where, quoted(fault.record), fault.error.reason)))
        named = type(fault.error)(reason, **fault.error.details)
        raise named from fault.error

    def brought(self, tx: Transaction, written: Written, asking: Questions | None = None) -> Iterator[Fault]:
        """An undo or redo may put records back as they once were, though that breaks a rule which came later."""
        if tx.target is None:
            return self.faults(written, asking)
        step = tx.target
        if tx.target_part is None and not journal.has_later_steps(tx, step):
            return iter(())

        def is_new(fault: Fault) -> bool:
            rows = (range(seq, seq + 1) for seq in (fault.record.seq, *fault.involved))
            return any(journal.later_change(tx, step, tx.target_part, each) for each in rows)

        return filter(is_new, self.faults(written, asking))

    def faults(self, written: Written, asking: Questions | None = None) -> Iterator[Fault]:
        if not written:
            return
        kinds_of: dict[int, list[str]] = {}
        for kind, hook in self.hooks.items():
            kinds_of.setdefault(id(hook), []).append(kind)
        for kinds in kinds_of.values():
            hook = self.hooks[kinds[0]]
            ask = hook.examine if isinstance(hook, _Absent) else partial(examine, hook)
            for questions in _questions(hook, kinds, written, asking or Questions()):
                yield from ask(questions)
            yield from hook.faults(written)


def _is_asked(hook: KindHook, rewrite: Rewrite) -> bool:
    """Nothing is asked of what lies in the trash, or comes out of it unchanged."""
    before, after = rewrite
    method = "validate_entity_update" if isinstance(after, Entity) else "validate_note_update"
    if not (is_live(after) and _defines(hook, method)):
        return False
    return before is None or is_live(before) or _content(before) != _content(after)


def _content(record: GraphRecord) -> list[object]:
    apart = ("version", "updated_at", "deleted_at", "status", "merged_into", "merge_event_id")
    return [value for name, value in record._asdict().items() if name not in apart]


def _questions(hook: KindHook, kinds: list[str], written: Written, asking: Questions) -> Iterator[Questions]:
    if any(_defines(hook, method) for method in _OF_NODES):
        nodes = [each for each in written.nodes(kinds) if _is_asked(hook, each)]
        for start in range(0, len(nodes), _ASKED_TOGETHER):
            yield asking._replace(nodes=nodes[start : start + _ASKED_TOGETHER])
    if _defines(hook, "validate_links") and (links := written.joinings_at(kinds)):
        # A call of `link` is judged as one graph, with its links between other kinds too.
        yield asking._replace(links=written.joinings() if asking.as_one else links)


def rules_of(tx: Transaction) -> KindRules:
    """For code that may run in a child process, which has no runtime."""
    return tx.rules if isinstance(tx.rules, KindRules) else KindRules({}, RuntimeSettings())


def edge_written(tx: Transaction, edge: Edge | None, stored: Edge | None) -> None:
    """Lets the hooks follow an edge that a caller has added, edited, deleted or restored."""
    for hook in rules_of(tx).hooks.values():
        hook.edge_written(tx, edge, stored)


def check_rules(
    tx: Transaction, *, patch: Json | None = None, as_one: bool = False, place: Place | None = None
) -> None:
    """Has the rules judge now what they would at the end, for a verb that knows more than the rows say.

    `patch` is what the caller gave for a note, `as_one` says that the links are those of one call, and `place` tells
    where a refused record came from.
    """
    tx.check_rules(partial(rules_of(tx), patch=patch, as_one=as_one, place=place))
