"""The Health tab on a large store: `python -m benchmarks.health [GRAPH]`. It needs a display."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication

from benchmarks import graphs
from benchmarks.measuring import in_a_process, timed, until
from benchmarks.stores import scratch_folder, write_tables
from benchmarks.verdicts import Figure, print_table
from benchmarks.window import in_a_window, unlocked
from khive_desktop.gui.features.inbox.health.feature import HealthFeature
from khive_desktop.gui.shell.window import Window
from khive_desktop.host.boot import boot
from khive_desktop.packs.desktop.health.sections import OPTIONAL_RULES
from khive_desktop.store import file
from khive_desktop.store.keys import StoreKey

# Every optional rule, and one that finds fault with every entity.
_RULES = '[[rules]]\nid = "described"\nkind = "entity"\nrequire_field = "description"\n'
_RULES += "".join(rule.starter for rule in OPTIONAL_RULES)


async def checking(store: Path, key: StoreKey, window: Window) -> list[Figure]:
    bench, _, _ = await unlocked(window, store, key)
    tab = bench.feature(HealthFeature).tab
    pane = tab.pane
    findings = pane.page.list

    async def then_idle(act: Callable[[], object]) -> None:
        act()
        await until(lambda: not (pane.checkup.is_running or bench.session.background.busy))
        window.repaint()

    async def scroll() -> None:
        bar = findings.verticalScrollBar()
        for value in range(0, bar.maximum(), bar.maximum() // 50 + 1):
            await then_idle(lambda value=value: bar.setValue(value))
            await asyncio.sleep(0.001)

    async def preview() -> None:
        most = max(pane.checkup.report.rules, key=lambda rule: rule.fixable)
        pane.rules.setCurrentIndex(pane.rules.model().index([rule.id for rule in pane.rules.items].index(most.id)))
        pane.page.fix_all_button.click()
        if dialog := QApplication.activeModalWidget():
            await until(lambda: not dialog.background.busy)
            dialog.reject()

    def read_rows(reader: object) -> list[list[tuple]]:
        return [reader.db.execute(f"SELECT * FROM {table}").fetchall() for table in ("entities", "edges")]

    took, stall = await timed(then_idle(tab.open))
    rules = pane.checkup.report.rules
    _, scroll_stall = await timed(scroll())
    _, filter_stall = await timed(then_idle(lambda: pane.page.filter.setText("a")))
    _, all_stall = await timed(then_idle(findings.selectAll))
    previewed, preview_stall = await timed(preview())
    bare, _ = await timed(bench.session.read(read_rows))
    return [
        Figure("findings", sum(len(rule.findings) for rule in rules)),
        Figure("a check with every rule on", took / 1000, "s"),
        Figure("the same against a bare read of the rows", took / bare, "times"),
        Figure("longest stall during the check", stall, "ms", at_most=100),
        Figure("longest stall while scrolling", scroll_stall, "ms", at_most=100),
        Figure("longest stall while filtering", filter_stall, "ms", at_most=100),
        Figure("longest stall in selecting all", all_stall, "ms", at_most=100),
        Figure("fixes of the rule that has most", max(rule.fixable for rule in rules)),
        Figure("their preview", previewed / 1000, "s"),
        Figure("longest stall during the preview", preview_stall, "ms", at_most=100),
    ]


def main(arguments: Sequence[str] = ()) -> None:
    for name in arguments or ["wordnet"]:
        with scratch_folder() as folder:
            key = file.create(store := folder / "bench.khive", "bench")
            with boot(store, key) as registry:
                asyncio.run(registry.dispatch("desktop.import", {"paths": write_tables(graphs.load(name), folder)}))
                asyncio.run(registry.dispatch("desktop.set_rules", {"rules": _RULES}))
            figures = in_a_process(in_a_window, checking, store, key)
        print_table(f"The Health tab on {name}", figures, with_targets=name == "wordnet")


if __name__ == "__main__":
    main(sys.argv[1:])
