"""A real bibliography is listed, cleaned, linked and counted in the window, while a command writes too."""

import asyncio
import json
import os
import subprocess
import sys
from collections import Counter

from khive_desktop.gui.state.filters import KINDS
from tests.gui.camera import camera
from tests.gui.features.filters.hands import chips, keep_only
from tests.gui.features.library.hands import cells, column_menu, sort_by
from tests.gui.features.library.query.test_tab import ask, table
from tests.gui.user import SHIFT
from tests.waiting import until

BY_JOURNAL = "MATCH (p)-[:published_in]->(j:journal) RETURN j.name, count(*) AS papers ORDER BY papers DESC"


async def test_a_bibliography_is_curated_and_each_step_undone_after_a_restart(opened, data, store_path, store_key):
    async def elsewhere(operation):
        variables = os.environ | {"KHIVE_DB": str(store_path), "KHIVE_PASSPHRASE": store_key.recovery_key}
        command = [sys.executable, "-m", "khive_desktop", "request", "--json", "--no-embed", operation]
        printed = await asyncio.to_thread(subprocess.check_output, command, env=variables)
        return json.loads(printed)["results"][0]["result"]

    before = []
    async with opened() as user:
        take = camera(user, "curating")
        before.append(await user.contents())
        await user.menu("File", "Import")
        await user.pick_files(data / "graphs" / "zotero-ecology.bib")
        await take("import")
        await user.push("Import")
        await user.push("Done")

        await user.open_tab("Table")
        await keep_only(user, KINDS, "document/paper")
        await column_menu(user, "year", "Filter")
        await user.type("2010")
        await take("years")
        await user.press("Return")
        await sort_by(user, "year")
        years = cells(user, "year")
        assert (chips(user), years[0], years) == (["paper", "year from 2010"], "2010", sorted(years))
        await take("since-2010")

        before.append(await user.contents())
        await elsewhere('create(kind="paper", name="Tides", properties={"year": 2030, "venue": "ECOLOGY LETTERS"})')
        await until(lambda: cells(user)[-1] == "Tides")
        recent = 'MATCH (p:document) WHERE p.entity_type = "paper" AND p.properties.year >= 2010 RETURN count(*) AS n'
        assert (await elsewhere(f"query(query={json.dumps(recent)})"))["rows"] == [{"n": len(years) + 1}]

        before.append(await user.contents())
        await user.push("Clear")
        await keep_only(user, KINDS, "document/paper")
        spellings = set(cells(user, "venue"))
        await column_menu(user, "venue", "Unify spellings")
        await take("unify")
        await user.push("Unify")
        journals = Counter(filter(None, cells(user, "venue")))
        assert "ECOLOGY LETTERS" in spellings - set(journals)

        before.append(await user.contents())
        await column_menu(user, "venue", "Turn a column into")
        await user.fill(user.front.kind.line, "journal")
        await user.fill(user.front.relation.line, "published in")
        await take("to-entities")
        await user.push("Link")
        await take("linked")

        citing, cited = cells(user)[:2]
        for relation in ("cites", "contradicts"):
            before.append(await user.contents())
            await user.click_row(user.table.grid, 0)
            await user.click_row(user.table.grid, 1, modifiers=SHIFT)
            await user.menu("Edit", "Link")
            await user.type(relation)
            await take(relation)
            await user.press("Return")
        assert {(citing, "cites", cited), (citing, "contradicts", cited)} <= user.edges()
        await user.click_row(user.table.grid, 0)
        await take("two-edges")

        pane = await user.open_tab("Query")
        await ask(user, pane, BY_JOURNAL)
        assert {name: int(papers) for name, papers in table(pane)} == journals
        await take("count")

    async with opened() as user:
        take = camera(user, "curating")
        await user.open_history()
        await take("history")
        for contents in reversed(before):
            await user.menu("Edit", "Undo")
            assert await user.contents() == contents
        assert not user.view.graph.vocabulary.words
        await take("undone")
