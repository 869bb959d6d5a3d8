import json

from tests.packs.blob.files import exists, let_pass, put


def test_collect_removes_what_a_dry_run_has_named(khive, kg):
    old = put(kg, bytes(2048))
    let_pass(kg, 61), put(kg, b"young")
    assert json.loads(khive("collect", "--dry-run", "--json").stdout) == {
        "blobs": 1,
        "bytes": 2048,
        "spared": 1,
        "dry_run": True,
    }
    assert exists(kg, old)
    assert khive("collect").stdout.startswith("Removed 1 unused file (2 KiB). Kept for now")
    assert not exists(kg, old)
