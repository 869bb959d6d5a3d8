"""The verbs `memory.prune` and `memory.vacuum`."""

from collections import Counter
from functools import partial

from khive_desktop.model.memories import counted_memories, salience_of
from khive_desktop.model.records import Note
from khive_desktop.model.scoring import strength
from khive_desktop.model.time import now_micros
from khive_desktop.model.unshared import shared_as
from khive_desktop.model.values import DEFAULT_NAMESPACE, Json
from khive_desktop.packs.kg.delete import delete_record
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Count, Fraction, Params
from khive_desktop.store import memories
from khive_desktop.store.reader import Reader
from khive_desktop.store.transaction import Transaction

_PROGRESS_ROWS, _CHILD_FROM_ROWS = 1000, 3000


class PruneParams(Params):
    min_salience: Fraction | None = None
    """Prunes memories whose salience is under this."""
    min_effective_salience: Fraction | None = None
    """Prunes those whose decayed salience is under this."""
    before: Count | None = None
    """Prunes those that expire by this time, in microseconds; by default now. 0 turns this off."""
    dry_run: bool = False
    """Only counts them."""


def counts_to_prune(reader: Reader) -> dict[str, int]:
    """The memories of each namespace, with the unshared ones that are meant for it."""
    counts: Counter[str] = Counter()
    for namespace, count in memories.counts_by_namespace(reader).items():
        counts[shared_as(namespace)] += count
    return dict(sorted(counts.items()))


def prunable(reader: Reader, namespace: str, params: PruneParams, now: int) -> list[Note]:
    before = now if params.before is None else params.before
    return [
        memory
        for memory in memories.in_namespace(reader, namespace)
        if salience_of(memory) < (params.min_salience or 0)
        or strength(memory, now) < (params.min_effective_salience or 0)
        or (before and memory.expires_at is not None and memory.expires_at <= before)
    ]


def _prune(tx: Transaction, namespace: str, params: PruneParams) -> int:
    doomed = prunable(tx, namespace, params, tx.now)
    for done, memory in enumerate(doomed, 1):
        with tx.part():
            delete_record(tx, memory)
        if done % _PROGRESS_ROWS == 0:
            tx.progress("Pruning", done / len(doomed))
    tx.name = f"Prune {counted_memories(len(doomed))}"
    return len(doomed)


@verb("memory.prune", "Declaration")
async def prune(call: Call, params: PruneParams) -> Json:
    """Deletes the faded or expired memories of one namespace, by default `local`. They can be restored."""
    namespace = call.token.namespace if call.token.explicit_namespace else DEFAULT_NAMESPACE
    reply = {"pruned": 0, "dry_run": params.dry_run, "namespace": namespace}
    if params.dry_run:
        return reply | {"would_prune": len(await call.read(lambda r: prunable(r, namespace, params, now_micros())))}
    is_large = (await call.read(counts_to_prune)).get(namespace, 0) >= _CHILD_FROM_ROWS
    return reply | {"pruned": await call.write(partial(_prune, namespace=namespace, params=params), in_child=is_large)}


@verb("memory.vacuum", "Directive")
async def vacuum(call: Call, params: Params) -> Json:
    """Rewrites the store's file without its unused pages. It stays encrypted under the same passphrase."""
    await call.runtime.store.vacuum()
    return {"ok": True}
