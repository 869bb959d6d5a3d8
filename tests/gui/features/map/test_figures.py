import itertools
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PySide6.QtGui import QColor, QImage

from khive_desktop.gui.features.map.drawing.inks import Inks, neutral
from khive_desktop.gui.features.map.drawing.picture import region_colour
from khive_desktop.gui.features.map.figure.figure import compose
from khive_desktop.gui.features.map.figure.files import as_image
from khive_desktop.gui.features.map.figure.sheet import Sheet
from khive_desktop.gui.features.map.slices import finish
from tests.gui.choosing import pick
from tests.gui.features.map.graphs import Sketch, engines, hub, laid_out, villages
from tests.gui.features.map.hand import pixels_of
from tests.gui.features.map.papers import PAPERS, export_picture, style, with_papers
from tests.gui.user import SHIFT

PAGE = Sheet(175, 130, points=7, shows_all=True)


def texts_in(path):
    return [element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def check_labels(figure):
    """Each is whole and on the sheet, and lies on no node and no other label."""
    seen, naming = figure.seen, figure.naming
    spots, radii = seen.at(seen.nodes), seen.radii(seen.nodes)
    boxes = [each.box for each in (*naming.named.values(), *naming.others)]
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= seen.size[0]
        assert 0 <= top < bottom <= seen.size[1]
        nearest = np.clip(spots.real, left, right) + 1j * np.clip(spots.imag, top, bottom)
        assert (np.abs(nearest - spots) >= radii).all()
    for one, other in itertools.combinations(boxes, 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]
    for node, placed in naming.named.items():
        drawn = "".join(line.text for line in placed.plate.lines)
        assert drawn.replace(" ", "") == seen.scene.caption(node).partition("\n")[0].replace(" ", "")


@pytest.mark.parametrize("graph", [(engines,), (hub, 120), (villages, 6, 300)])
@pytest.mark.parametrize("most_labels", [None, 25])
def test_labels_are_whole_and_hide_nothing(screen, graph, most_labels):
    _, view = laid_out(*graph)
    figure = finish(compose(view, replace(PAGE, most_labels=most_labels)))
    check_labels(figure)
    assert figure.naming.named.keys() >= set(range(min(len(view.scene), most_labels or 10)))


def test_long_and_unbroken_names_are_whole_too(screen):
    sketch = engines()
    for name in ("word " * 80, "x" * 90, "深度残差学习" * 8, "🙂 " * 30):
        sketch.edge("Ada", name.strip())
    figure = finish(compose(sketch.view(), PAGE))
    check_labels(figure)
    assert figure.naming.unnamed == 0


def test_pins_and_hidden_neighbours_leave_no_mark(screen):
    sketch = engines()
    view = sketch.view()
    view.hide(view.nodes_named(sketch.seqs("Cards")))
    figure = finish(compose(view, PAGE))
    assert not any(line.text.startswith("+") for each in figure.naming.named.values() for line in each.plate.lines)
    view.pin(view.shown, True)
    assert finish(as_image(finish(compose(view, PAGE)))) == finish(as_image(figure))


def test_a_stack_of_nodes_leaves_no_blank_crescent(screen):
    sketch = Sketch()
    for name in "ABCDEF":
        sketch.node(name)
    view = sketch.view()
    view.place(sketch["E"], (-9, -9))
    view.place(sketch["F"], (9, 9))
    sheet = replace(PAGE, dpi=600, most_labels=0, has_legend=False)
    step = 1.2 / finish(compose(view, sheet)).seen.camera.scale
    for place, name in enumerate("ABCD"):
        view.place(sketch[name], (place * step, 0))
    figure = finish(compose(view, sheet))
    nodes = figure.seen.scene.nodes_of(sketch.seqs("A", "D"))
    first, last = figure.seen.at(nodes) * sheet.pixels[0] / sheet.units[0]
    reach = figure.seen.radii(nodes)[0] * sheet.pixels[0] / sheet.units[0]
    across = pixels_of(finish(as_image(figure)))[int(first.imag), int(first.real - reach) : int(last.real + reach)]
    assert (across.min(axis=1) > 240).mean() < 0.12


@pytest.mark.parametrize("is_dark", [False, True])
def test_a_colour_of_the_legend_means_one_region(screen, is_dark):
    _, view = laid_out(villages, 20, 60)
    figure = finish(compose(view, replace(PAGE, is_dark=is_dark)))
    seen, colours = figure.seen, figure.sheet.colours
    entries = [each.entry for each in figure.key]
    keyed = {each.line.text: each.colour for each in entries if each.shape and each.bulk is None}
    assert (len(figure.regions), len(set(keyed.values()))) == (20, len(keyed))
    assert keyed["other or none"] == neutral(colours)
    inks = Inks.of(seen.scene, colours)
    for region in figure.regions:
        colour = keyed.get(region.community.leaders[0], neutral(colours))
        node = seen.scene.members_of(region.community.number)[0]
        assert (region_colour(seen, region, colours), inks.colours[inks.of_node[node]]) == (colour, QColor(colour))
    assert (view.scene.group >= 0).all()


async def test_the_dialogs_open_on_their_first_field(opened):
    async with with_papers(opened) as user:
        await user.press("Shift+X")
        assert user.front.focusWidget() is user.front.format
        await user.press("Esc")
        await user.menu("Graph", "Project two kinds")
        assert user.front.focusWidget() is user.front.kept


async def test_by_default_it_is_the_screen_at_twice_its_size(opened, tmp_path):
    async with with_papers(opened) as user:
        await export_picture(user, tmp_path / "screen")
        assert QImage(tmp_path / "screen.png").size() == user.map.mouse_target.size() * 2
        assert user.bench.session.message == "Saved screen.png. The picture is not encrypted."
        assert user.front is user.window


async def test_each_format_has_the_size_the_path_the_frame_and_the_legend(opened, tmp_path):
    async with with_papers(opened) as user:
        await style(user, "Colour", "journal")
        await user.click_node("A. Sun")
        await user.press("J")
        await user.type("Non-local R&D")
        await user.press("Return")
        await user.click_node("A. Ba", SHIFT)
        await user.press("T")
        choices = {"paper": "Two columns", "shows": "The whole view", "format": "SVG drawing"}
        figure = await export_picture(user, tmp_path / "figure", **choices)
        check_labels(figure)
        assert (len(figure.core), len(figure.core_edges), len(figure.naming.named)) == (5, 4, 10)
        texts = texts_in(tmp_path / "figure.svg")
        assert {"Non-local R&D", "journal", "Neural Computation", "path", "Degree"} <= set(texts)
        assert PAPERS[0][0] in " ".join(texts)

        await export_picture(user, tmp_path / "figure", format="PDF document")
        (page,) = pypdfium2.PdfDocument(tmp_path / "figure.pdf")
        assert np.array(page.get_size()) * 25.4 / 72 == pytest.approx([175, 130], abs=0.3)
        words = " ".join(page.get_textpage().get_text_range().split())
        assert (words.count(PAPERS[0][0]), words.count("Non-local R&D")) == (1, 1)

        plain = await export_picture(user, tmp_path / "figure", format="PNG picture", legend=False, highlight=False)
        image = QImage(tmp_path / "figure.png")
        assert (image.size().toTuple(), round(image.dotsPerMeterX() * 0.0254)) == ((2067, 1535), 300)
        assert (plain.key, len(plain.core), image.pixelColor(0, 0).name()) == ([], 0, "#ffffff")


async def test_a_refusal_leaves_the_dialog_open_and_writes_nothing(opened, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    async with with_papers(opened) as user:
        await user.do("desktop.add_folder", path=str(vault))
        await export_picture(user, vault / "figure")
        assert user.sees("is watched, and takes no export")
        assert list(vault.iterdir()) == []
        dialog = user.front
        await pick(user, dialog.paper, "A4, landscape")
        await user.fill(dialog.dpi, "1200")
        await user.push("Export…")
        assert user.sees("Each side of a PNG must be")
        dialog.down.setValue(30)
        dialog.points.setValue(36)
        await user.rest()
        assert user.sees("The legend leaves no room")
        assert dialog.paper.currentText() == "Other"


async def test_marvel_makes_a_figure_for_a_paper(opened, data, tmp_path):
    async with opened() as user:
        await user.do("desktop.import", paths=[str(data / "graphs" / "marvel")], missing_ends="nearest")
        await style(user, "Size", "pagerank")
        figure = await export_picture(user, tmp_path / "marvel", paper="Two columns", format="PDF document")
        check_labels(figure)
        assert (len(figure.seen.nodes), sorted(figure.naming.named)) == (19_090, list(range(10)))
        (page,) = pypdfium2.PdfDocument(tmp_path / "marvel.pdf")
        words = " ".join(page.get_textpage().get_text_range().split())
        for wanted in ("SPIDER-MAN / PETER PARKERKER", "CAPTAIN AMERICA", "IRON MAN / TONY STARK", "PageRank"):
            assert wanted in words
