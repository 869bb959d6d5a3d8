"""Reads an import's report."""

from tests.packs.client import pick


def fates(report):
    return tuple(
        {fate: count for fate, count in counts.items() if count and fate != "read"}
        for counts in pick(report, "entities", "edges")
    )
