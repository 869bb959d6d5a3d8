import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from khive_desktop.analysis.timeline import time_axis, time_layout
from khive_desktop.gui.features.map.timeline import bar
from khive_desktop.gui.state.columns.histogram import ticks_between
from tests.gui.choosing import pick
from tests.gui.features.map.papers import PAPERS, with_papers
from tests.gui.user import LEFT, NONE
from tests.waiting import until

YEAR = "properties.year"


@pytest.fixture(autouse=True)
def quick_steps(monkeypatch):
    monkeypatch.setattr(bar, "STEP_MS", (1, 1))


def shown(user):
    return user.names(user.view.shown)


async def drag_over(user, start, end):
    """From one place among the bars to another."""
    slider = user.map.timeline.slider
    start, end = (QPoint(round(slider.x_of(place)), 20) for place in (start, end))
    QTest.mousePress(slider, LEFT, NONE, start)
    QTest.mouseMove(slider, end)
    QTest.mouseRelease(slider, LEFT, NONE, end)
    await user.rest()


async def played(user, note):
    """What `note` gives at each step."""
    steps = []

    def take_note():
        steps.append(note())

    user.view.filters_changed.connect(take_note)
    await user.push("Play")
    await until(lambda: not user.map.timeline.is_playing)
    user.view.filters_changed.disconnect(take_note)
    await user.rest()
    return steps


async def test_a_dragged_range_shows_its_papers_with_their_authors(opened):
    async with with_papers(opened) as user:
        await user.press("Y")
        slider = user.map.timeline.slider
        assert [each.size for each in slider.bins] == [1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2]
        await drag_over(user, 8.5, 9.5)
        assert user.sees("2014 to 2015")
        assert shown(user) == ["A. Ba", "A. He", "A. Hinton", "A. Srivastava", "Dropout", "Rectifiers"]
        await drag_over(user, 9.5, 1.5)
        assert shown(user) == ["A. Hinton", "Deep belief nets"]
        await user.press("End", "Shift+Right")
        assert user.sees("2007 to 2016")
        assert "Deep belief nets" not in shown(user)
        await user.push("Close the timeline")
        assert (len(shown(user)), bool(user.view.filters), slider.isVisible()) == (10, False, False)


async def test_playing_grows_the_whole_and_slides_a_window(opened):
    async with with_papers(opened) as user:
        await user.press("Y")
        places, camera = user.view.places.xy.copy(), user.map.canvas.camera

        def ends():
            chosen = user.view.filters.on_column(YEAR)
            return chosen.least, chosen.most

        assert await played(user, ends) == [("", "2006"), ("", "2014"), ("", "2015"), ("", "")]
        await drag_over(user, 6.5, 7.5)
        assert await played(user, ends) == [("2013", "2014"), ("2014", "2015"), ("2015", "2016")]
        assert (user.view.places.xy == places).all()
        assert user.map.canvas.camera == camera


async def test_space_pauses_and_so_does_leaving_the_map(opened, monkeypatch):
    monkeypatch.setattr(bar, "STEP_MS", (10**6, 10**6))
    async with with_papers(opened) as user:
        timeline = user.map.timeline
        await user.press("Y", "Space")
        assert timeline.is_playing
        await user.press("Space")
        assert not timeline.is_playing
        await user.press("Space")
        await user.open_tab("Table")
        assert not timeline.is_playing


async def test_it_goes_by_a_date_of_the_edges_too(opened):
    async with with_papers(opened) as user:
        he, ba, sun = [(await user.record(f"A. {name}")).id for name in ("He", "Ba", "Sun")]
        for target, day in ((ba, "2020-03-01"), (sun, "2020-03-09")):
            await user.do("link", source_id=he, target_id=target, relation="links_to", metadata={"met": day})
        await user.press("Y")
        await user.push("year…")
        await user.type("met")
        await user.press("Return")
        await drag_over(user, 9, 3.5)
        assert user.sees("2020-03-01 to 2020-03-04")
        assert len(user.view.scene.source) == 1


def years_by_axis(user):
    axis, view = user.view.arrangement.axis, user.view
    years = np.floor(np.interp(view.places.xy[:, 0], axis.xs, axis.dates))
    return dict(zip(view.graph.nodes.label, years.tolist(), strict=True))


async def test_the_time_layout_keeps_each_node_at_its_date(opened):
    async with with_papers(opened) as user:
        await user.press("Shift+Y")
        expected = {title: year for title, year, *_ in PAPERS} | {"A. Hinton": 2006, "A. He": 2015}
        assert years_by_axis(user).items() >= expected.items()
        await user.drag(user.spot("Dropout"), user.spot("Dropout") + QPoint(150, 30))
        await user.do("update", id=(await user.record("Rectifiers")).id, properties={"year": 1999})
        await user.do("create", kind="document", name="Later", properties={"year": 2024})
        expected |= {"Rectifiers": 1999, "A. He": 1999, "Later": 2024}
        assert years_by_axis(user).items() >= expected.items()
    async with opened() as user:
        assert years_by_axis(user).items() >= expected.items()
        user.map.setFocus()
        await user.press("G")
        assert user.view.arrangement.axis is None
        await user.press("U")
        assert years_by_axis(user).items() >= expected.items()


async def test_with_no_date_in_sight_the_layout_says_so(opened):
    async with with_papers(opened) as user:
        await user.do("create", kind="concept", name="Alone")
        user.view.show_only([user.seq("Alone")])
        await user.press("Shift+Y")
        assert user.bench.session.message == "nothing that is shown has a date under “year”"
        assert user.sees("Nothing here has this date")


@pytest.mark.parametrize("dates", [[2016.0], [2016.5, 2016.5], [-500, 2016, np.nan], np.linspace(2020.1, 2020.2, 300)])
def test_any_dates_are_laid_out_in_order_and_apart(dates):
    dates = np.array(dates, float)
    ends = np.arange(len(dates), dtype=np.int32)
    xy = time_layout(ends[1:], ends[:-1], dates, time_axis("", dates), np.full(len(dates), np.nan))
    assert len(np.unique(xy.round(1), axis=0)) == len(dates)
    assert (np.diff(xy[~np.isnan(dates), 0]) >= 0).all()
    assert (xy[np.isnan(dates), 0] < 0).all()


def test_ticks_are_round_dates():
    assert [text for _, text in ticks_between(1896, 2016, 30)] == ["1900", "1950", "2000"]
    assert [text for _, text in ticks_between(2020, 2020.6, 0.2)] == ["2020-01", "2020-04", "2020-07"]


async def test_the_co_authors_of_a_real_library_play_through_the_years(opened, data):
    async with opened() as user:
        await user.do("desktop.import", paths=[str(data / "graphs" / "zotero-ecology.bib")])
        await user.find(">Project two kinds")
        await pick(user, user.front.kept, "person")
        await user.push("Make the view")
        view = user.view
        everyone, places = int(view.shown.sum()), view.places.xy.copy()
        user.map.setFocus()
        await user.press("Y")
        assert user.sees("1896 to 2016")
        steps = await played(user, lambda: (int(view.shown.sum()), len(view.scene.source), view.scene.colouring))
        authors, ties, colourings = map(list, zip(*steps, strict=True))
        assert len(steps) > 40
        assert (authors[0], ties[0], authors[-1]) == (1, 0, everyone)
        assert (authors, ties, set(colourings)) == (sorted(authors), sorted(ties), {"community"})
        assert ties[-1] > 1000
        assert np.array_equal(view.places.xy, places, equal_nan=True)
