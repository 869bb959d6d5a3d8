import json

from tests.repositories import Repository, entity


def test_a_graph_goes_through_git_by_commands(khive, tmp_path):
    def answer(*args, **options):
        return json.loads(khive(*args, "--json", **options).stdout)

    (theirs := Repository(tmp_path / "theirs")).publish([entity(1, "Far")])
    assert "only in the files  Far" in khive("status", "theirs").stdout
    assert answer("sync", "theirs", "--dry-run")["entities"]["added"] == 1
    khive("add-remote", "lab", "theirs")
    pin = answer("fetch", "lab", "--repin")["content_hash"]
    assert answer("remotes")["remotes"][0]["pin"] == pin
    assert "Entities: 1 added" in khive("import-remote", "lab").stdout
    khive("remove-remote", "lab")
    assert answer("fetch", "lab", status=1)["error"]["code"] == "unknown_remote"
    assert "Imported 1 commit" in khive("digest", theirs.path).stdout
