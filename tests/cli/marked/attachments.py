from tests.packs.blob.files import as_text


def use_attachments(kg, marker, tmp_path):
    holder, content = kg.entity("Holder"), as_text(marker.encode() * 200_000)
    content_ref = kg("blob.put", bytes=content)["content_ref"]
    kg("blob.stat", content_ref=content_ref), kg("blob.get", content_ref=content_ref)
    kg.attach(id=holder, role=marker, bytes=content, media_type=marker), kg.get(id=holder, hydrate=[marker])
    (chosen := tmp_path / f"{marker}.txt").write_text(marker)
    kg("desktop.attach_files", id=holder, paths=[str(chosen)])
    kg("desktop.rename_attachment", id=holder, role=chosen.name, name=marker.upper())
    kg("desktop.save_attachment", id=holder, role=marker, path=str(chosen))
    kg("desktop.export", path=str(tmp_path / "attached.zip"))
    kg("desktop.detach", id=holder, role=marker)
