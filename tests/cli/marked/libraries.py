from tests.zotero_folder import Zotero, pdf


def use_libraries(kg, marker, tmp_path):
    zotero = Zotero(tmp_path / "zotero")
    paper = zotero.item(f"{marker} in Zotero", f"{marker}, Ada", tags=[marker])
    zotero.note(paper, marker)
    zotero.annotation(zotero.stored(paper, "paper.pdf", pdf(marker)), marker)
    kg("desktop.import_library", path=str(zotero.folder), dry_run=True)
    kg("desktop.watch_library", path=str(zotero.folder))
    library = kg("desktop.libraries")["libraries"][0]["id"]
    kg("desktop.compare_library", id=library)
    kg("desktop.move_library", id=library, path=str(zotero.folder.rename(tmp_path / "moved zotero")))
    kg("desktop.remove_library", id=library)
