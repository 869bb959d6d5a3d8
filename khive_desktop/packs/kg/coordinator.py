"""With several backends: takes each verb of `kg` to the one that holds its record, and a search to all of them."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from khive_desktop.model.errors import CrossBackendMerge, InvalidInput
from khive_desktop.model.values import Json
from khive_desktop.packs.kg import crossing
from khive_desktop.packs.kg.create import CreateParams
from khive_desktop.packs.kg.delete import DeleteParams
from khive_desktop.packs.kg.fan_out import search_all
from khive_desktop.packs.kg.kinds import parse_kind
from khive_desktop.packs.kg.locating import locate
from khive_desktop.packs.kg.merge import MergeParams
from khive_desktop.packs.kg.read import ListParams
from khive_desktop.packs.kg.walk import TraverseParams
from khive_desktop.runtime.pack import Call, Handler
from khive_desktop.runtime.runtime import Runtime


async def coordinate(handler: Handler, call: Call, arguments: Json) -> Any:
    params = handler.params.parse(arguments)
    if across := _ACROSS.get(handler.name):
        return await across(call, params)
    route = _ROUTES.get(handler.name)
    result = await handler.run(replace(call, placed_on=await route(call, params)) if route else call, params)
    if isinstance(params, DeleteParams) and params.hard:
        await crossing.drop_edges_to(call, result["id"])
    return result


def _the_one(call: Call, runtimes: Iterable[Runtime], field: str) -> Runtime:
    """No transaction spans two files."""
    if len(distinct := list(dict.fromkeys(runtimes))) > 1:
        names = " and ".join(runtime.backend_name for runtime in distinct)
        raise InvalidInput(f"these {field} belong to the backends {names}; make one call for each", field=field)
    return distinct[0] if distinct else call.runtime


async def _by_id(call: Call, params: Any) -> Runtime:
    found = await locate(call, [params.id], by_name=call.verb != "restore")
    return _the_one(call, (place.runtime for place in found.values()), "id")


async def _by_roots(call: Call, params: TraverseParams) -> Runtime:
    return _the_one(call, (place.runtime for place in (await locate(call, params.roots)).values()), "roots")


async def _by_pair(call: Call, params: MergeParams) -> Runtime:
    found = await locate(call, [params.into_id, params.from_id])
    if len(names := list(dict.fromkeys(place.runtime.backend_name for place in found.values()))) > 1:
        raise CrossBackendMerge(f"the two records are on the backends {' and '.join(names)}", backends=names)
    return _the_one(call, (place.runtime for place in found.values()), "from_id")


def _home_of_kind(call: Call, fields: Json) -> list[Runtime]:
    """Empty where no specific kind is named. The verb itself refuses what is malformed."""
    names = [fields.get(name) for name in ("kind", "entity_kind", "note_kind")]
    if isinstance(names[0], str) and all(isinstance(name, str | None) for name in names):
        with suppress(InvalidInput):
            kind = parse_kind(call.runtime.ontology, names[0], *names[1:]).specific
            return [call.registry.backends.of_kind(kind) if kind else call.runtime]
    return []


async def _by_new_kinds(call: Call, params: CreateParams) -> Runtime:
    given = params.model_dump(exclude={"items"})
    drafts = [given] if params.items is None else params.items
    drafts = [{**draft, "kind": draft.get("kind") or given.get("kind")} for draft in drafts if isinstance(draft, dict)]
    return _the_one(call, (home for draft in drafts for home in _home_of_kind(call, draft)), "items")


async def _by_listed_kind(call: Call, params: ListParams) -> Runtime:
    if params.source_id and (found := await locate(call, [params.source_id])):
        return found[params.source_id].runtime
    if params.event_kind == "audit":
        return call.runtime.core()
    return _the_one(call, _home_of_kind(call, params.given()), "kind")


_ROUTES: dict[str, Callable[[Call, Any], Awaitable[Runtime]]] = {
    **dict.fromkeys(("get", "update", "delete", "restore"), _by_id),
    "traverse": _by_roots,
    "merge": _by_pair,
    "create": _by_new_kinds,
    "list": _by_listed_kind,
}
_ACROSS: dict[str, Callable[[Call, Any], Awaitable[Any]]] = {
    "search": search_all,
    "link": crossing.link_across,
    "neighbors": crossing.neighbors_across,
}
