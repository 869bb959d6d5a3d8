from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from khive_desktop.gui.features.map.figure.files import render_to_file
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import InvalidInput
from tests.gui.features.map.graphs import engines, laid_out, villages
from tests.gui.features.map.hand import pixels_of

pytestmark = pytest.mark.usefixtures("screen")


def texts(path):
    return {element.text for element in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")}


def test_an_svg_holds_what_is_shown_as_text(tmp_path):
    sketch = engines()
    sketch.node("odd", label="<b>R&D</b>\x01")
    view = sketch.view()
    view.hide(view.nodes_named(sketch.seqs("Loom")))
    render_to_file(view, tmp_path / "view.svg")
    assert texts(tmp_path / "view.svg") >= {"Ada", "<b>R&D</b>", "wrote to", "Note G", "person"}
    assert "Loom" not in texts(tmp_path / "view.svg")


@pytest.mark.parametrize("graph", [(engines,), (villages, 6, 200)])
def test_png_and_svg_are_the_same_picture(tmp_path, graph):
    _, view = laid_out(*graph)
    for name in ("view.png", "view.SVG"):
        render_to_file(view, tmp_path / name, (600, 400))
    drawn = QImage(600, 400, QImage.Format.Format_RGB32)
    with QPainter(drawn) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        QSvgRenderer(str(tmp_path / "view.SVG")).render(painter)
    coarse = [
        pixels_of(image).reshape(40, 10, 60, 10, 3).mean(axis=(1, 3)).ravel()
        for image in (QImage(tmp_path / "view.png"), drawn)
    ]
    assert np.corrcoef(coarse)[0, 1] > 0.9


def test_an_empty_view_is_a_blank_picture(tmp_path):
    render_to_file(GraphView(), tmp_path / "view.png", (40, 30))
    assert np.ptp(pixels_of(QImage(tmp_path / "view.png"))[:, :, 0]) <= 1


@pytest.mark.parametrize(
    ("name", "size", "cause"), [("a.jpg", (9, 9), ".png, .svg or .pdf"), ("a.png", (0, 9), "each side")]
)
def test_a_bad_name_or_size_is_refused(tmp_path, name, size, cause):
    with pytest.raises(InvalidInput, match=cause):
        render_to_file(GraphView(), tmp_path / name, size)
    assert list(tmp_path.iterdir()) == []
