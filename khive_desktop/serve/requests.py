"""Runs a parsed request, and wraps each operation's outcome in the envelope."""

import logging
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

from khive_desktop.model.errors import Conflict, InternalError, KhiveError
from khive_desktop.model.own_words import word_key
from khive_desktop.model.relations import RELATIONS, known_relation
from khive_desktop.model.values import Json, id_prefix, name_key
from khive_desktop.runtime.identity import Identity
from khive_desktop.runtime.pack import Rows
from khive_desktop.runtime.registry import Registry
from khive_desktop.serve.language import Operation, Request, parse, substitute

log = logging.getLogger(__name__)

# Parts of a written target: each is the start of an id, or after "=" a text to compare whole.
_Target = tuple[str, ...]
_MERGE_ENDS = ("into_id", "winner_id", "target_id", "from_id", "loser_id", "source_id")


async def request(registry: Registry, ops: str, identity: Identity | None = None) -> Json:
    """Runs text in the request language and returns the envelope. Raises `ParseError` if none of it can run."""
    return await run(registry, parse(ops), identity)


async def run(
    registry: Registry, parsed: Request, identity: Identity | None, admit: Callable[[], None] = lambda: None
) -> Json:
    """`admit` is called before each operation, and refuses it by raising."""
    namespace = (identity or registry.identity).namespace
    clashing = set() if parsed.is_chain else _clashing(parsed.operations, namespace)
    results: list[Json] = []
    for index, operation in enumerate(parsed.operations):
        entry: Json = {"ok": False, "tool": operation.verb}
        previous = results[-1] if parsed.is_chain and results else None
        try:
            if previous and not previous["ok"]:
                entry["aborted"] = True
            elif index in clashing:
                raise Conflict("another operation of this batch writes the same record", reason="batch_write_conflict")
            else:
                admit()
                args = substitute(operation.args, previous["result"]) if previous else operation.args
                result = await registry.dispatch_with_identity(operation.verb, args, identity)
                entry |= {"ok": True, "result": result}
                if isinstance(result, Rows):
                    entry |= {"result": list(result)} | result.beside
                if registry.advisories and not args.get("help"):
                    entry["advisories"] = registry.advisories
        except KhiveError as error:
            entry["error"] = error.to_wire()
        except Exception as error:
            log.exception("the verb %s crashed", operation.verb)
            entry["error"] = InternalError(f"{operation.verb} raised {type(error).__name__}").to_wire()
        results.append(entry)
    return envelope(results)


def envelope(results: list[Json]) -> Json:
    succeeded, aborted = sum(entry["ok"] for entry in results), sum("aborted" in entry for entry in results)
    failed = len(results) - succeeded - aborted
    return {
        "results": results,
        "summary": {"total": len(results), "succeeded": succeeded, "failed": failed, "aborted": aborted},
    }


def _clashing(operations: Sequence[Operation], namespace: str) -> set[int]:
    """The positions of the operations that write a record which another also writes."""
    by_lengths: dict[tuple[int, ...], list[tuple[int, _Target]]] = defaultdict(list)
    for index, operation in enumerate(operations):
        for target in _targets(operation, namespace):
            lengths = tuple(sys.maxsize if part.startswith("=") else len(part) for part in target)
            by_lengths[lengths].append((index, target))

    # Two spellings of an id agree as far as the shorter goes.
    clashing: set[int] = set()
    for ours, theirs in combinations_with_replacement(by_lengths, 2):
        if len(ours) != len(theirs):
            continue
        shared = [slice(length) for length in map(min, ours, theirs)]
        writers: list[dict[_Target, set[int]]] = [defaultdict(set), defaultdict(set)]
        for side, lengths in zip(writers, (ours, theirs), strict=True):
            for index, target in by_lengths[lengths]:
                side[tuple(map(str.__getitem__, target, shared))].add(index)
        for target in writers[0].keys() & writers[1].keys():
            if len(both := writers[0][target] | writers[1][target]) > 1:
                clashing |= both
    return clashing


def _record(reference: object) -> str:
    return id_prefix(str(reference)) or f"={name_key(str(reference))}"


def _targets(operation: Operation, default_namespace: str) -> set[_Target]:
    verb, args = operation.verb, operation.args
    if args.get("help") or args.get("dry_run"):
        return set()
    if verb == "link":
        links = args["links"] if isinstance(args.get("links"), list) else [args]
        namespace = args.get("namespace", default_namespace)
        return {_edge(link, namespace) for link in links if isinstance(link, dict) and "source_id" in link}
    names = {"update": ("id",), "delete": ("id",), "merge": _MERGE_ENDS}.get(verb, ())
    return {(_record(args[name]),) for name in names if name in args}


def _edge(link: Json, namespace: object) -> _Target:
    relation = known_relation(str(link.get("relation")))
    ends = [_record(link.get(end)) for end in ("source_id", "target_id")]
    return (
        f"={namespace} {relation or word_key(str(link.get('relation')))}",
        *(sorted(ends) if relation and RELATIONS[relation].symmetric else ends),
    )
