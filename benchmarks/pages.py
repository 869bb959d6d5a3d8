"""Opening a page with 50 formulas, against bare ziamath, and saving to a file in a large vault. It needs a display."""

import asyncio
import statistics
import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import timed, until
from benchmarks.stores import scratch_folder
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.features.pages.feature import PagesFeature
from khive_desktop.gui.features.pages.passage import Passage
from khive_desktop.gui.shell.window import Window
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey

FORMULAS, PAGES, FILES = 50, 6, 2000
# N stands for a number, by which no two formulas are the same.
_INLINE = (r"x_{N}", r"\alpha_{N} \le 1", r"O(n^{N} \log n)", r"\mathbb{R}^{N \times d}", r"p(z_{N} \mid x)")
_DISPLAY = (
    r"\mathrm{softmax}\left(\frac{QK^T}{\sqrt{d_{N}}}\right)V",
    r"\mathcal{L} = -\sum_{i=1}^{N} y_i \log \hat{y}_i + \lambda \|w\|^2",
    r"\int_0^\infty e^{-N x^2} dx = \frac{1}{2}\sqrt{\frac{\pi}{N}}",
    r"\begin{pmatrix} a & N \\ c & d \end{pmatrix}",
    r"P(A_{N} \mid B) = \frac{P(B \mid A) P(A)}{P(B)}",
)


def formulas_of(page: int) -> list[str]:
    """Half stand in a line of text, and half alone."""
    shapes = [shape for pair in zip(_INLINE, _DISPLAY, strict=True) for shape in pair]
    return [shapes[n % len(shapes)].replace("N", str(page * FORMULAS + n)) for n in range(FORMULAS)]


def text_of(page: int) -> str:
    formulas = formulas_of(page)
    pairs = zip(formulas[::2], formulas[1::2], strict=True)
    return "\n".join(f"Given ${inline}$, it follows that\n$$\n{alone}\n$$\n" for inline, alone in pairs)


def bare_ziamath() -> float:
    import ziamath

    ziamath.config.svg2 = False
    for page in (0, 1):
        began = time.thread_time()
        for formula in formulas_of(page):
            ziamath.Latex(formula).svg()
    return 1000 * (time.thread_time() - began)


def typesetters_ms() -> np.ndarray:
    """How long its process has run, and how long it has waited for a core that other programs held."""
    children = [pid for each in Path("/proc/self/task").glob("*/children") for pid in each.read_text().split()]
    (pid,) = (pid for pid in children if "formats.maths" in Path(f"/proc/{pid}/cmdline").read_text())
    return np.array(Path(f"/proc/{pid}/schedstat").read_text().split()[:2], float) / 1e6


async def reading(store: Path, key: StoreKey, window: Window) -> list[Figure]:
    bench, _, _ = await unlocked(window, store, key)
    session, feature = bench.session, bench.feature(PagesFeature)
    pane = feature.tab.open()
    (vault := store.with_name("vault")).mkdir()
    for number in range(FILES):
        (vault / f"{number}.md").write_text(text_of(number) if number < PAGES else f"See [[{number - 1}]].")
    folder = (await session.do("desktop.add_folder", path=str(vault)))["folder"]["id"]
    await session.do("desktop.allow_editing", id=folder, allow=True)
    await asyncio.sleep(3)
    await until(lambda: not session.background.busy)

    async def opening(page: int) -> float:
        """Until every formula is drawn. Returns when the text was."""
        began = time.perf_counter()
        pane.turn_to(Passage(seqs[str(page)]))
        await pane.turned()
        pane.preview.repaint()
        readable = 1000 * (time.perf_counter() - began)
        await until(lambda: pane.preview.document().toRawText().count("\ufffc") == FORMULAS)
        pane.preview.repaint()
        return readable

    nodes = session.graph.nodes
    seqs = dict(zip(nodes.label.tolist(), nodes.seq.tolist(), strict=True))
    cold, _ = await timed(first := asyncio.ensure_future(opening(0)))
    before = typesetters_ms()
    unseen = [await timed(opening(page)) for page in range(1, PAGES)]
    used, waited = (typesetters_ms() - before) / len(unseen)
    again, _ = await timed(opening(1))
    saves = []
    for _ in range(5):
        pane.editor.insertPlainText("a")
        saves.append((await timed(pane.save()))[0])
    usual = statistics.median(took for took, _ in unseen)
    baseline = await asyncio.to_thread(bare_ziamath)
    return [
        Figure(f"a page of {FORMULAS} new formulas, all drawn, median", usual, "ms", at_most=300),
        Figure("  the typesetter's CPU time, mean", used, "ms"),
        Figure("  that against bare ziamath setting them", used / baseline, "times"),
        Figure("  its wait for a core, mean", waited, "ms"),
        Figure("  longest stall", max(stall for _, stall in unseen), "ms", at_most=100),
        Figure("  opened again", again, "ms", at_most=300),
        Figure("the first that a store ever shows: its text", first.result(), "ms", at_most=300),
        Figure("  all drawn", cold, "ms", at_most=300),
        Figure(f"a save, among {FILES:,} files, median", statistics.median(saves), "ms"),
    ]


def main() -> None:
    with scratch_folder() as folder:
        store = folder / "bench.khive"
        print_table("Pages", in_a_window(reading, store, file.create(store, "bench")))


if __name__ == "__main__":
    main()
