import json


def use_pages(kg, marker, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / f"{marker} file.md").write_text(f"{marker} [[{marker} gone]]")
    kg("desktop.import_folder", path=str(vault), dry_run=True)
    kg("desktop.add_folder", path=str(vault))
    folder = kg("desktop.folders")["folders"][0]["id"]
    kg("desktop.change_folder", id=folder, ignore=[f"{marker}/"]), kg("desktop.compare_folder", id=folder)
    kg("desktop.save_page", name=f"{marker} page", text=marker), kg("desktop.page", id=f"{marker} page")
    kg("desktop.export_page", id=f"{marker} page", path=str(tmp_path / "page.html"))
    card = {"id": "a", "type": "file", "x": 0, "y": 0, "width": 9, "height": 9}
    (canvas := tmp_path / "board.canvas").write_text(json.dumps({"nodes": [card | {"file": f"{marker} card.md"}]}))
    kg("desktop.import_canvas", path=str(canvas))
    kg("desktop.save_page", name=f"{marker} note", text=f"[[{marker} gap]]"), kg("desktop.open_links")
    kg("desktop.choose_link", name=f"{marker} gap"), kg("desktop.resolve_links")
    kg("desktop.remove_folder", id=folder)
