"""One search over all the backends. If some of them fail, the hits of the others still come back."""

import asyncio
import logging
from dataclasses import replace

from khive_desktop.model.errors import InternalError, InvalidInput, KhiveError, SearchIncomplete
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.searching import MAX_HITS, SearchParams, search
from khive_desktop.runtime.pack import Call, Rows

log = logging.getLogger(__name__)

_WORST_LAST = ("skipped", "ran", "error")


async def _attempt(call: Call, params: SearchParams) -> Rows | KhiveError:
    try:
        rows: Rows = await search.run(call, params)
    except KhiveError as error:
        return error
    except Exception as error:
        log.exception("searching the backend %s crashed", call.runtime.backend_name)
        return InternalError(f"search raised {type(error).__name__}")
    return rows


def _arm(answers: list[Rows], name: str) -> Json:
    arms = [rows.beside["arm_participation"][name] for rows in answers]
    status = max((arm["status"] for arm in arms), key=_WORST_LAST.index)
    return {"status": status, "candidate_count": sum(arm["candidate_count"] for arm in arms)}


async def search_all(call: Call, params: SearchParams) -> Rows:
    runtimes = list(call.registry.backends)
    outcomes = await asyncio.gather(*(_attempt(replace(call, placed_on=runtime), params) for runtime in runtimes))
    answers, errors = [], {}
    for runtime, outcome in zip(runtimes, outcomes, strict=True):
        if isinstance(outcome, InvalidInput):
            raise outcome
        if isinstance(outcome, KhiveError):
            errors[runtime.backend_name] = outcome.to_wire()
        else:
            answers.append(outcome)
    hits = sorted((hit for rows in answers for hit in rows), key=lambda hit: (-hit["score"], hit["id"]))
    gaps: Json = {"missing_backends": list(errors), "backend_errors": errors}
    if errors and not hits:
        raise SearchIncomplete(f"nothing was found, but these could not be searched: {', '.join(errors)}", **gaps)
    return Rows(
        hits[: min(params.limit, MAX_HITS)],
        arm_participation={name: _arm(answers, name) for name in ("text", "vector")},
        **({"status": "partial"} | gaps if errors else {}),
    )
