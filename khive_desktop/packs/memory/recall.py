"""The `memory.recall` verb."""

import asyncio
from itertools import accumulate

from khive_desktop.model.errors import DeadlineExceeded
from khive_desktop.model.values import Json
from khive_desktop.packs.memory.feedback import Tuning
from khive_desktop.packs.memory.ranking import Asker, Recalled, ranked
from khive_desktop.packs.memory.remember import shown_values
from khive_desktop.packs.memory.request import RecallParams
from khive_desktop.runtime.pack import Call, verb

DEADLINE_SECONDS = 30.0
_PREVIEW_CHARACTERS, _MOST_CHARACTERS = 200, 16_000


def _shown(hit: Recalled, tuning: Tuning, params: RecallParams) -> Json:
    memory, breakdown, content = hit.memory, hit.breakdown, hit.memory.content
    is_cut = not params.full_content and len(content) > _PREVIEW_CHARACTERS
    shown = {
        "id": memory.id,
        "full_id": memory.id,
        "score": hit.score,
        "rank_score": breakdown.rank_score,
        "raw_score": hit.cosine,
        "content": content[:_PREVIEW_CHARACTERS] + "…" if is_cut else content,
        **shown_values(memory),
        "serve_attribution": tuning.attribution,
    }
    if tuning.profile_id:
        shown["served_by_profile_id"] = tuning.profile_id
    if params.include_breakdown:
        shown["breakdown"] = breakdown._asdict() | {"weighted": breakdown.weighted._asdict()}
    return shown


@verb("memory.recall", "Assertive")
async def recall(call: Call, params: RecallParams) -> list[Json] | Json:
    """Finds memories by words and meaning, ranked by relevance, by salience as it has decayed, and by recency."""
    token = call.token
    try:
        async with asyncio.timeout(DEADLINE_SECONDS):
            asker = Asker(token.actor.id, token.namespace, token.visible_namespaces, is_agent=bool(token.sight))
            hits, tuning = await ranked(call.registry, asker, params)
    except TimeoutError:
        raise DeadlineExceeded(f"the recall took more than {DEADLINE_SECONDS:g} seconds") from None
    rows = [_shown(hit, tuning, params) for hit in hits]
    fitting = sum(total <= _MOST_CHARACTERS for total in accumulate(len(row["content"]) for row in rows))
    if fitting == len(rows):
        return rows
    return [row | {"truncated": True} for row in rows[:fitting]] or {"results": [], "truncated": True}
