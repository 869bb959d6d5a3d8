from tests.repositories import Repository, entity, uuid


def use_repositories(kg, marker, tmp_path):
    theirs, ours = Repository(tmp_path / f"{marker}-theirs"), Repository(tmp_path / f"{marker}-ours")
    theirs.write_graph([entity(1, f"{marker} remote")])
    theirs.commit(marker)
    kg("git.digest", source=theirs.path)
    remote = {"path": ours.path, "remote": marker}
    kg("desktop.add_remote", **remote, url=theirs.path)
    kg("desktop.pin_remote", **remote, pin=kg("desktop.fetch", **remote)["content_hash"])
    kg("desktop.get_remote", path=ours.path, reference=f"kg://{marker}/local/{uuid(1)}")
    kg("desktop.import_remote", **remote), kg("desktop.remotes", path=ours.path), kg("desktop.remove_remote", **remote)
    kg("desktop.export", path=ours.path, format="ndjson")
    kg("desktop.status", path=ours.path, details=True), kg("desktop.sync", path=ours.path)
