"""Which backups may go. Periods are counted, not measured, so neither a long pause nor a wrong clock costs any."""

import math
from collections.abc import Sequence

from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.shelves import Backup, Occasion


def pushed_out(listed: Sequence[Backup], occasion: Occasion, policy: Policy) -> list[Backup]:
    """What a new backup of this occasion pushes out of a store's list, which starts with the last one made."""
    series = [backup for backup in listed if backup.occasion == occasion]
    spare = series if occasion == "after-step" else surplus(series, policy)
    kept = _around_large_steps(listed, policy)
    return [backup for backup in spare if backup not in kept]


def _around_large_steps(listed: Sequence[Backup], policy: Policy) -> set[Backup]:
    """The latest that followed a large step, each with the last good copy from before that step."""
    good = [backup for backup in listed if backup.occasion in ("backup", "after-step")]
    places = [place for place, backup in enumerate(good) if backup.occasion == "after-step"]
    return {backup for place in places[: policy.recent] for backup in good[place : place + 2]}


def surplus(series: Sequence[Backup], policy: Policy) -> list[Backup]:
    """`series` starts with the last one made. Of each day, week and month that has any, the last one stays."""
    kept = set(series[: policy.recent])
    for count, period in ((policy.daily, "%Y %j"), (policy.weekly, "%G %V"), (policy.monthly, "%Y %m")):
        last_of: dict[str, Backup] = {}
        for backup in series:
            last_of.setdefault(backup.made_at.astimezone().strftime(period), backup)
        kept.update(list(last_of.values())[:count])
    return [backup for backup in series if backup not in kept]


def beyond(listed: Sequence[Backup], most_bytes: int) -> list[Backup]:
    """What must go for the rest to fit. The last one made stays whatever its size, and so does the last good one.

    First go those that cover the least time for their size, so that the rest still reach back, ever further apart.
    """
    needed = {*listed[:1], *[backup for backup in listed if backup.occasion != "faulty"][:1]}
    kept = list(listed)

    def age(place: int) -> float:
        """On a scale where the step from an hour to a day is about that from a day to a month."""
        if place == len(kept):
            return math.inf
        return math.log1p(abs((kept[0].made_at - kept[place].made_at).total_seconds()) / 3600)

    def worth(place: int) -> float:
        return abs(age(place + 1) - age(place - 1)) / max(kept[place].size, 1)

    while sum(backup.size for backup in kept) > most_bytes and len(kept) > len(needed):
        del kept[min((place for place, backup in enumerate(kept) if backup not in needed), key=worth)]
    return [backup for backup in listed if backup not in kept]
