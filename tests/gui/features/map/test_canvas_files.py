import json

import numpy as np

from tests.gui.features.map.papers import with_papers


def card(name, sort, x, y, **more):
    return {"id": name, "type": sort, "x": x, "y": y, "width": 280, "height": 140} | more


async def test_a_view_goes_out_and_comes_back_with_nothing_added(opened, tmp_path):
    async with with_papers(opened) as user:
        await user.do("create", kind="concept", name="#1 *not* [[markdown]]")
        await user.click_node("Dropout")
        await user.press("J")
        await user.type("Regularisers")
        await user.press("Return")
        view = user.view
        before, places, (frame,) = await user.contents(), view.places.xy.copy(), view.arrangement.markings
        await user.menu("Graph", "Obsidian canvas", "Export this view")
        await user.pick_files(tmp_path / "Chapter 2")
        written = json.loads((tmp_path / "Chapter 2.canvas").read_text())
        assert [each["type"] for each in written["nodes"]] == ["group"] + ["text"] * 11
        assert {type(each[side]) for each in written["nodes"] for side in ("x", "y", "width", "height")} == {int}
        assert r"\#1 \*not\* \[\[markdown\]\]" in [each.get("text") for each in written["nodes"]]
        assert [each["label"] for each in written["edges"]] == ["introduced by"] * 9

        await user.menu("Graph", "Obsidian canvas", "Import as a view")
        await user.pick_files(tmp_path / "Chapter 2.canvas")
        assert (user.bench.views.named.name, await user.contents()) == ("Chapter 2", before)
        assert np.allclose(view.places.xy, places, atol=0.01)
        assert view.arrangement.markings[0].text == frame.text
        assert np.allclose(view.arrangement.markings[0][2:6], frame[2:6], atol=0.01)


async def test_a_canvas_of_a_vault_opens_on_its_pages_and_is_undone_in_one_step(opened, tmp_path):
    (folder := tmp_path / "vault" / "Ideas").mkdir(parents=True)
    for name in ("Tides", "Elsewhere"):
        (folder / f"{name}.md").write_text("Text.")
    nodes = [
        card("g", "group", -40, -40, label="Sea", color="4"),
        card("a", "file", 0, 0, file="Ideas/Tides.md"),
        card("b", "text", 560, 0, text="# The Moon\nPulls **hard**."),
        card("c", "text", 0, 560, text="To do: ask [[Tides|someone]]"),
    ]
    edges = [
        {"id": "1", "fromNode": "b", "toNode": "a", "label": "causes"},
        {"id": "2", "fromNode": "b", "toNode": "g"},
    ]
    (path := tmp_path / "Plan.canvas").write_text(json.dumps({"nodes": nodes, "edges": edges}))
    async with opened() as user:
        await user.do("desktop.import_folder", path=str(tmp_path / "vault"))
        before = await user.contents()
        user.bench.requests.import_files.emit([path])
        await user.rest()
        assert user.bench.session.message == "Imported Plan.canvas, with 1 new entity and 1 new edge. Left out 1 arrow."
    async with opened() as user:
        view = user.view
        assert (user.names(view.shown), user.edges()) == (["The Moon", "Tides"], {("The Moon", "causes", "Tides")})
        assert (view.position(user.seq("Tides")), view.position(user.seq("The Moon"))) == ((0.5, 0.25), (2.5, 0.25))
        assert [each[:2] for each in view.arrangement.markings] == [("frame", "Sea"), ("text", "To do: ask someone")]
        await user.menu("Graph", "Obsidian canvas", "Export this view")
        await user.pick_files(tmp_path / "again")
        assert "Ideas/Tides.md" in [
            each.get("file") for each in json.loads((tmp_path / "again.canvas").read_text())["nodes"]
        ]
        await user.do("desktop.undo")
        assert (await user.contents(), user.bench.views.named) == (before, None)
