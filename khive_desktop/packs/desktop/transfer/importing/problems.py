"""Says a problem once, however many rows have it."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from khive_desktop.model.records import counted
from khive_desktop.model.values import Json

# What differs between two rows with one kind of problem: a quoted value, or a number.
_PARTICULAR = re.compile(r"""(?<!\w)'.*'|".*"|\d[\d,]*""", re.DOTALL)
_LINES_NAMED = 5


def problem_lines(problems: Sequence[Json], place: Callable[[str, int], str], *, of_a_kind: int) -> list[str]:
    """The commonest first, and no more than `of_a_kind` that differ only in a value. `place` words a file's line."""
    lines_with: dict[tuple[str, str], list[int]] = defaultdict(list)
    for each in problems:
        lines_with[each["file"], each["reason"]].append(each["line"])
    kinds: dict[tuple[str, str], list[tuple[str, list[int]]]] = defaultdict(list)
    for (file, reason), lines in sorted(lines_with.items(), key=lambda each: -len(each[1])):
        kinds[file, _PARTICULAR.sub("", reason[:2000])].append((reason, lines))
    said: list[str] = []
    for (file, _), groups in kinds.items():
        said += (f"{place(file, lines[0])}: {reason}{_repeats(lines)}" for reason, lines in groups[:of_a_kind])
        if rest := sum(len(lines) for _, lines in groups[of_a_kind:]):
            said.append(f"… and {counted(rest, 'more row')} of this kind")
    return said


def _repeats(lines: list[int]) -> str:
    others = sorted(set(lines[1:]) - {lines[0]})
    if len(others) > _LINES_NAMED:
        return f" ({len(lines):,} rows)"
    return f" (also line{'s' if others[1:] else ''} {', '.join(map(str, others))})" if others else ""
