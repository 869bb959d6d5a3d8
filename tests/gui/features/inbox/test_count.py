import asyncio

import pytest

from khive_desktop.gui.features.inbox import rounds
from tests.gui.features.inbox.test_duplicates import papers
from tests.waiting import until


@pytest.fixture
def restless(monkeypatch, no_unasked_scans):
    monkeypatch.setattr(rounds, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(rounds, "REST_FACTOR", 0)


async def two_way_edges(user):
    a, b = [(await user.do("create", kind="concept", name=name))["id"] for name in ("Wheel", "Bicycle")]
    await user.do("link", source_id=a, target_id=b, relation="part_of")
    await user.do("link", source_id=b, target_id=a, relation="part_of")


async def test_the_count_is_true_unopened_and_the_inbox_opens_on_a_tab_that_has_something(restless, opened):
    async with opened() as user:
        inbox = user.tab("Health").place
        await papers(user, "Computing Machinery", "Computing machinery")
        await until(lambda: inbox.count == 1)
        assert not any(tab.built for tab in inbox.tabs)
        await user.click(user.bench.sidebar.buttons["Inbox"])
        assert inbox.front.title == "Duplicates"
        await user.press("A", "Ctrl+1")
        await two_way_edges(user)
        # The merged paper is an orphan, which wants no decision.
        await until(lambda: [tab.count for tab in inbox.tabs[:3]] == [0, 0, 1])
        await user.click(user.bench.sidebar.buttons["Inbox"])
        assert inbox.front.title == "Health"


async def test_a_slow_round_is_followed_by_a_rest_and_a_large_store_has_none(opened, monkeypatch):
    async with opened() as user:
        looks = {"first": 0, "large": 0}

        def looking(name):
            async def look():
                looks[name] += 1
                await asyncio.sleep(0.01)

            return look

        monkeypatch.setattr(rounds, "QUIET_SECONDS", 0)
        monkeypatch.setattr(rounds, "REST_FACTOR", 100_000)
        first = rounds.Rounds(user.bench.session, looking("first"))
        await until(lambda: looks["first"])
        await user.do("create", kind="concept", name="Tides")
        monkeypatch.setattr(rounds, "MOST_RECORDS", 0)
        large = rounds.Rounds(user.bench.session, looking("large"))
        await user.do("create", kind="concept", name="Moon")
        first.stop()
        large.stop()
        assert looks == {"first": 1, "large": 0}
