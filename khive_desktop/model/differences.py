"""What it takes to turn a text back into an earlier version of itself, in time that is linear in their lengths."""

from collections.abc import Iterable, Iterator

#: Where a stretch starts and ends in the later text, and what stood there before.
Edit = tuple[int, int, str]

# Two texts count as back in step where this many characters agree.
_ANCHOR = 24


def _agreeing(first: str, first_at: int, second: str, second_at: int, most: int, *, backwards: bool = False) -> int:
    """How many characters agree from these places on. It compares slices, doubling them and then halving."""
    agreed, stride, is_growing = 0, 16, True
    while stride:
        offset = -agreed - stride if backwards else agreed
        here, there = first_at + offset, second_at + offset
        if agreed + stride <= most and first[here : here + stride] == second[there : there + stride]:
            agreed += stride
        else:
            is_growing = False
        stride = stride * 2 if is_growing else stride // 2
    return agreed


def _anchor(first: str, first_at: int, second: str, second_at: int, reach: int) -> tuple[int, int] | None:
    """Takes the passage that lies `reach` ahead in the first text, and looks for it nearby in the second."""
    passage = first[first_at + reach : first_at + reach + _ANCHOR]
    if len(passage) < _ANCHOR:
        return None
    found = second.find(passage, second_at, second_at + 2 * (reach + _ANCHOR))
    return None if found < 0 else (first_at + reach, found)


def _back_in_step(old: str, old_at: int, new: str, new_at: int) -> tuple[int, int]:
    """A place in each, soon after the given ones, from which they agree again; or else their ends."""
    reach = 8
    while old_at + reach < len(old) or new_at + reach < len(new):
        if places := _anchor(old, old_at, new, new_at, reach):
            return places
        if places := _anchor(new, new_at, old, old_at, reach):
            return places[1], places[0]
        reach += reach // 2
    return len(old), len(new)


def way_back(old: str, new: str) -> Iterator[Edit]:
    """The edits, in order, that make `old` of `new`."""
    ending = _agreeing(old, len(old), new, len(new), min(len(old), len(new)), backwards=True)
    old, new = old[: len(old) - ending], new[: len(new) - ending]
    old_at = new_at = 0
    while True:
        agreed = _agreeing(old, old_at, new, new_at, min(len(old) - old_at, len(new) - new_at))
        old_at += agreed
        new_at += agreed
        if old_at == len(old) and new_at == len(new):
            return
        if min(len(old) - old_at, len(new) - new_at) < _ANCHOR:
            yield new_at, len(new), old[old_at:]
            return
        old_end, new_end = _back_in_step(old, old_at, new, new_at)
        overshot = _agreeing(old, old_end, new, new_end, min(old_end - old_at, new_end - new_at), backwards=True)
        yield new_at, new_end - overshot, old[old_at : old_end - overshot]
        old_at, new_at = old_end, new_end


def taken_back(new: str, edits: Iterable[Edit]) -> str:
    pieces, passed = [], 0
    for start, end, was in edits:
        pieces += [new[passed:start], was]
        passed = end
    return "".join([*pieces, new[passed:]])
