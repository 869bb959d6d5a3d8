import numpy as np
import pytest

from khive_desktop.gui.state.columns.cells import Cells
from khive_desktop.gui.state.styling import shades_of, sizes_of
from tests.gui.features.map.papers import PAPERS, captions, legend_of, style, with_papers

RESIDUAL = PAPERS[0][0]


def node(user, name):
    return user.view.scene.nodes_of([user.seq(name)])


def colour(user, name):
    inks = user.map.canvas.inks
    return inks.colours[inks.of_node[node(user, name)[0]]].name()


async def test_colour_goes_by_a_text_and_follows_an_edit(opened):
    async with with_papers(opened) as user:
        await style(user, "Colour", "journal")
        assert legend_of(user) == "journal: CVPR, arXiv, JMLR, Neural Computation, none"
        assert colour(user, RESIDUAL) == colour(user, "Rectifiers") != colour(user, "Dropout")
        await user.do("update", id=(await user.record("Dropout")).id, properties={"journal": "CVPR"})
        assert colour(user, "Dropout") == colour(user, "Rectifiers")
        assert "JMLR" not in legend_of(user)


async def test_styles_outlast_a_rename_and_a_restart(opened):
    async with with_papers(opened) as user:
        await style(user, "Colour", "year")
        await style(user, "Size", "cited")
        await user.push("Caption")
        await user.choose("Author and year")
        ids = [(await user.record(title)).id for title, *_ in PAPERS]
        await user.do("desktop.rename_property", ids=ids, column="properties.cited", to="citations")
    async with opened() as user:
        assert legend_of(user) == "year: 2006, 2014, 2015, 2016, none\ncitations: 50, 200, 900"
        radii = [user.map.canvas.seen.radii(node(user, name))[0] for name in (RESIDUAL, "Dropout", "Rectifiers")]
        assert radii[0] > radii[1] > radii[2]
        assert captions(user).items() >= {(RESIDUAL, "He 2016"), ("Dropout", "Srivastava 2014"), ("A. He", "A. He")}
        drawn = {line.text for label in user.map.canvas.renderer.frame.labels for line in lines_of(label.plate)}
        assert "He 2016" in drawn


def lines_of(plate):
    return getattr(plate, "caption", plate).lines


async def test_a_measure_is_taken_when_size_first_goes_by_it(opened):
    async with with_papers(opened) as user:
        await style(user, "Size", "betweenness")
        assert set(map(user.view.scene.name, range(3))) == {"A. Hinton", "Layer normalization", "A. Ba"}
        assert "Betweenness: " in legend_of(user)


async def test_size_is_not_offered_a_text(opened):
    async with with_papers(opened) as user:
        await style(user, "Size", "journal")
        assert user.sees("Nothing that size can go by has such a name")
        assert not user.button("Apply").isEnabled()
        assert user.view.sizing == "degree"
        await user.fill(user.front.sought, "cited")
        assert (user.sees("Nothing that"), user.button("Apply").isEnabled()) == (False, True)


async def test_the_useful_columns_come_first(opened, tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\nA,B\nB,C\n")

    async def first_offered(user, what):
        await user.push(what)
        await user.choose("Property or measure")
        title = user.front.list.currentItem().text()
        await user.press("Esc")
        return title

    async with opened() as user:
        await user.do("desktop.import", paths=[str(tmp_path / "edges.csv")])
        assert await first_offered(user, "Size") == "Degree"
        await style(user, "Size", "betweenness")
        assert await first_offered(user, "Colour") == "Betweenness"


@pytest.mark.parametrize(
    "numbers",
    [
        np.random.default_rng(0).pareto(1, 500),
        np.arange(1000.0, 1030),
        np.linspace(-5, 5, 99),
        np.linspace(1e-12, 2e-12, 50),
        np.array([-1e308, *range(9), 1e308]),
        np.array([3.0, 3.0, np.nan]),
        np.array([np.nan]),
    ],
)
def test_any_numbers_give_ordered_shades_and_sizes(numbers):
    cells = Cells.of_numbers(numbers, repr)
    shades, sizes = shades_of(cells, ""), sizes_of(cells, "")
    known = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
    assert len(set(shades.names)) == len(shades.names) <= 7
    assert set(shades.group[known]) == set(range(len(shades.names)))
    assert (np.diff(shades.group[known]) >= 0).all()
    assert (shades.group[np.isnan(numbers)] == -1).all()
    assert (np.diff(sizes.bulk[known]) >= 0).all()
    assert 0 <= sizes.bulk.min() <= sizes.bulk.max() <= 1


@pytest.mark.parametrize(
    ("numbers", "names"),
    [
        ([0.5, 1200, 12345.5], ["0.5", "1,200.0", "12,345.5"]),
        ([1990, 2016], ["1990", "2016"]),
        ([1.000001, 1.000002], ["1.000001", "1.000002"]),
    ],
)
def test_a_legends_numbers_share_one_format(numbers, names):
    assert shades_of(Cells.of_numbers(np.array(numbers, float), repr), "").names == names


@pytest.mark.parametrize("decimals", [0, 2])
def test_no_class_of_a_legend_is_empty_or_written_unlike_the_others(decimals):
    chance = np.random.default_rng(0)
    for _ in range(200):
        shades = shades_of(Cells.of_numbers(chance.lognormal(6, 2, 12).round(decimals), repr), "")
        assert np.bincount(shades.group, minlength=len(shades.names)).all()
        ends = [end for name in shades.names for end in name.split(" to ")]
        assert len({len(end.partition(".")[2]) for end in ends}) == 1
        assert len({"," in end for end in ends if float(end.replace(",", "")) >= 1000}) <= 1
