from PySide6.QtCore import QPoint

from khive_desktop.gui.features.attachments.section import AttachmentsSection

ENTRY = """@article{he2016, title = {Deep residual learning}, author = {He, Kaiming and Sun, Jian},
    journal = {CVPR}, year = 2016, abstract = {%s}}"""


async def test_a_paper_leads_with_its_authors_and_file_and_its_abstract_is_folded(opened, tmp_path):
    (library := tmp_path / "library.bib").write_text(ENTRY % ("Deeper networks are harder to train. " * 12))
    (pdf := tmp_path / "He 2016.pdf").write_bytes(b"%PDF-1.4")
    async with opened() as user:
        await user.do("desktop.import", paths=[str(library)])
        await user.do("desktop.attach_files", id=(await user.record("Deep residual learning")).id, paths=[str(pdf)])
        await user.find("Deep residual")
        page = user.inspector.page
        assert (page.lead.who.text(), page.lead.facts.text()) == ("Kaiming He, Jian Sun", "CVPR · 2016")
        files = user.bench.findChild(AttachmentsSection).rows
        parts = [page.name, page.lead, files, page.text, page.edges, page.tags, page.properties, page.history]
        assert all(part.isVisible() for part in parts)
        assert sorted(parts, key=lambda part: part.mapTo(page, QPoint()).y()) == parts

        folded = page.text.edit.height()
        await user.push("Show more")
        assert page.text.edit.height() > 2 * folded
        await user.push("Show less")
        assert page.text.edit.height() == folded
        await user.click(page.text.edit.viewport())
        assert page.text.edit.height() > 2 * folded

        await user.click_row(page.edges.list, 0)
        assert (user.sees("Author of 1 work"), page.text.fold_button.isVisible()) == (True, False)


async def test_empty_sections_are_one_line_and_the_advice_fits_the_place(opened):
    async with opened() as user:
        await user.do("create", kind="concept", name="Heat")
        assert user.sees("Click a node")
        await user.open_tab("Table")
        assert (user.sees("Click a row"), user.sees("Click a node")) == (True, False)
        await user.click_row(user.table.grid, 0)
        headings = ("Edges", "Notes", "Properties", "Attachments")
        assert not any(map(user.sees, headings))
        await user.push("Add a note…")
        await user.type("Energy in transit")
        await user.push("Add")
        await user.click_row(user.table.grid, 0)
        assert [heading for heading in headings if user.sees(heading)] == ["Notes"]
