"""Which backups may go. Periods are counted, not measured, so neither a long pause nor a wrong clock costs any."""

from collections.abc import Sequence

from khive_desktop.store.backups.policy import Policy
from khive_desktop.store.backups.shelves import Backup


def surplus(series: Sequence[Backup], policy: Policy) -> list[Backup]:
    """`series` starts with the last one made. Of each day, week and month that has any, the last one stays."""
    kept = set(series[: policy.recent])
    for count, period in ((policy.daily, "%Y %j"), (policy.weekly, "%G %V"), (policy.monthly, "%Y %m")):
        last_of: dict[str, Backup] = {}
        for backup in series:
            last_of.setdefault(backup.made_at.astimezone().strftime(period), backup)
        kept.update(list(last_of.values())[:count])
    return [backup for backup in series if backup not in kept]
