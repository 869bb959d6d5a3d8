from PySide6.QtWidgets import QApplication

from tests.gui.features.map.graphs import Sketch, laid_out, villages
from tests.gui.features.map.hand import opened as opened_pane
from tests.gui.features.map.papers import style


def texts(shown):
    return [each.entry.line.text for each in shown.placed]


def villages_and_a_hermit() -> Sketch:
    sketch = villages(60, 20)
    sketch.node("Hermit")
    return sketch


async def test_what_does_not_fit_is_counted_and_a_click_away(screen):
    async with opened_pane(*laid_out(villages_and_a_hermit)) as hand:
        strip = hand.pane.legend
        *named, grey = texts(strip)
        communities = len(hand.view.scene.largest_communities())
        assert (grey, strip.more.text()) == ("other or none", f"+{communities - len(named)} more")
        assert strip.placed[-1].right < strip.more.x()
        await hand.push(strip.more)
        whole = texts(QApplication.activePopupWidget())
        assert (whole[: len(named)], whole[48:]) == (named, [f"and {communities - 48} more", grey])


async def test_a_scale_keeps_both_its_ends(opened):
    async with opened() as user:
        for number in range(20):
            await user.bench.session.do("create", kind="concept", name=f"n{number}", properties={"mass": 7e6 * number})
        await user.rest()
        await style(user, "Colour", "mass")
        strip = user.map.legend
        title, lowest, *_, highest = (each.line.text for each in strip.legend.entries)
        strip.setFixedWidth(560)
        await user.rest()
        assert (texts(strip)[:2], texts(strip)[-1], strip.more.isVisible()) == ([title, lowest], highest, True)
        strip.setFixedWidth(2000)
        await user.rest()
        assert (len(strip.placed), strip.more.isVisible()) == (len(strip.legend.entries), False)
