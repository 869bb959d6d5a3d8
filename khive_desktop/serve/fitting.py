"""Makes the `agent` results of a request fit in what an MCP client lets through, each saying how to get its rest."""

from dataclasses import dataclass
from typing import Any

import orjson

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import shortened
from khive_desktop.model.values import Json
from khive_desktop.serve.cutting import LEAST_SHARE, Cut, Place, cut_down, fair_share, size_of, tail, value_at

#: Clients cap a reply near 25,000 tokens. Ids take about two bytes a token, and base64 four bytes for three.
MAX_REPLY_BYTES = 32_000
#: The argument, of any verb that only reads, that asks for what was cut.
REPLY_FROM = "reply_from"

_ENVELOPE_BYTES = 200
_NOTE_BYTES = 150
_CUT_READ = "Cut to fit. For the rest, repeat the call with the argument in `next`."
_CUT_WRITE = "It was done, and its result is cut to fit. Do not repeat it: use get or list."
_OMITTED_READ = "No room. Repeat this call in a smaller batch."
_OMITTED_WRITE = "Done. No room for the whole result."
_STUB_CHARACTERS = 80


@dataclass
class Outcome:
    """An entry of the envelope, as it is presented."""

    entry: Json
    #: The call's arguments, and its result before it was presented.
    args: Json
    canonical: Any
    can_repeat: bool
    #: Where in the whole result the entry's own begins.
    place: Place = ()
    start: int = 0

    def resume(self, reply_from: Any) -> None:
        """Leaves only what a cut left out."""
        try:
            match reply_from:
                case [*steps, int(start)] if start >= 0 and all(isinstance(step, str | int) for step in steps):
                    self.place, self.start = tuple(steps), start
                case _:
                    raise InvalidInput("give it as a reply's `next` does: keys and positions, and then where to start")
            self.entry["result"] = tail(value_at(self.entry["result"], self.place), self.start)
        except InvalidInput as error:
            refusal = InvalidInput(f"{REPLY_FROM}: {error.reason}", field=REPLY_FROM)
            self.entry = {"ok": False, "tool": self.entry["tool"], "error": refusal.to_wire()}


def fit(outcomes: list[Outcome]) -> None:
    """The large ones share the room. If there are too many for that, the first ones get it."""
    room = MAX_REPLY_BYTES - _ENVELOPE_BYTES - len(outcomes)
    sizes = [size_of(each.entry) for each in outcomes]
    if sum(sizes) <= room:
        return
    share = fair_share(sizes, room)
    stubs = [min(each.entry, _stub(each), key=size_of) for each in outcomes]
    spare = room - sum(map(size_of, stubs))
    for outcome, size, stub in zip(outcomes, sizes, stubs, strict=True):
        own = share if share >= LEAST_SHARE else spare + size_of(stub)
        if size > own >= LEAST_SHARE:
            _cut(outcome, own)
        if size_of(outcome.entry) > own:
            outcome.entry = stub
        spare -= size_of(outcome.entry) - size_of(stub)


def _stub(outcome: Outcome) -> Json:
    entry = outcome.entry
    stub = {"ok": entry["ok"], "tool": shortened(entry["tool"], _STUB_CHARACTERS // 2)}
    if "error" in entry:
        message = shortened(entry["error"]["message"], _STUB_CHARACTERS).encode()[: _STUB_CHARACTERS + 3]
        kept = {name: entry["error"][name] for name in ("code", "domain_disposition") if name in entry["error"]}
        return stub | {"error": kept | {"message": message.decode(errors="ignore")}}
    if not entry["ok"]:
        return stub | {"aborted": True}
    if outcome.can_repeat:
        return stub | {"result": None, "more": {"note": _OMITTED_READ}}
    result = entry["result"] if isinstance(entry["result"], dict) else {}
    ids = {name: result[name] for name in ("id", "full_id") if name in result}
    return stub | {"result": ids, "more": {"note": _OMITTED_WRITE}}


def _cut(outcome: Outcome, room: int) -> None:
    entry = outcome.entry
    body = "result" if entry["ok"] else "error"
    room -= size_of(entry | {body: None}) + _NOTE_BYTES
    entry[body], cuts = cut_down(entry[body], room, outcome.place, outcome.start)
    if not entry["ok"]:
        return
    if not outcome.can_repeat:
        entry["more"] = {"note": _CUT_WRITE}
        return
    notices = [{"at": list(cut.place), "shown": cut.end, "of": cut.length, "next": _next(outcome, cut)} for cut in cuts]
    entry["more"] = {"note": _CUT_READ, "cuts": notices}


def _next(outcome: Outcome, cut: Cut) -> str:
    """A page that is cut becomes a shorter page, so that a caller who follows its cursor misses no row."""
    page = outcome.entry["result"]
    if not outcome.place and len(cut.place) == 1 and isinstance(page, dict):
        if "effective_limit" in page:
            page |= {"effective_limit": cut.end, "limit_clamped": True}
        if "next_after" in page and outcome.entry["tool"] in ("list", "stream.read"):
            last = value_at(outcome.canonical, (*cut.place, cut.end - 1))
            # A stream goes by the numbers of its entries.
            page["next_after"] = last["seq" if "head_seq" in page else "id"]
            return f"after={_as_json(page['next_after'])}"
        if "effective_limit" in page and isinstance(offset := outcome.args.get("offset") or 0, int):
            return f"offset={offset + cut.end}"
        if "page_size" in page and "offset" in page:
            page |= {"page_size": cut.end, "has_more": True, "truncated": True, "next_offset": page["offset"] + cut.end}
    return f"{REPLY_FROM}={_as_json([*cut.place, cut.end])}"


def _as_json(value: object) -> str:
    return orjson.dumps(value).decode()
