import pytest

from khive_desktop.store.sync_folders import dismiss_sync_warning, sync_client_of, sync_warning


@pytest.mark.parametrize(
    ("folder", "client"),
    [
        ("Dropbox (Personal)/notes", "Dropbox"),
        ("OneDrive - Contoso", "OneDrive"),
        ("Library/Mobile Documents/com~apple~CloudDocs", "iCloud Drive"),
        ("Library/CloudStorage/GoogleDrive-someone@example.org", "Google Drive"),
        ("Library/CloudStorage/Box-Box", "a cloud drive"),
        ("Nextcloud", "Nextcloud"),
        ("projects/dropbox-clone", None),
        ("Documents", None),
    ],
)
def test_a_client_is_known_by_its_folders_name(tmp_path, folder, client):
    assert sync_client_of(tmp_path / folder / "graph.khive") == client


@pytest.mark.parametrize(
    ("mark", "client"),
    [(".stfolder", "Syncthing"), (".sync_5b2f.db", "Nextcloud or ownCloud"), (".dropbox", None)],
)
@pytest.mark.unix
def test_a_client_is_known_by_its_mark_and_through_a_link(tmp_path, mark, client):
    (inner := tmp_path / "work" / "notes").mkdir(parents=True)
    (inner.parent / mark).touch()
    (tmp_path / "link").symlink_to(inner)
    assert sync_client_of(tmp_path / "link" / "graph.khive") == client


def test_the_warning_is_dismissed_for_one_store(tmp_path):
    one, other = (tmp_path / "Dropbox" / name for name in ("one.khive", "other.khive"))
    dismiss_sync_warning(one)
    assert sync_warning(one) is None
    assert "for its backups instead" in sync_warning(other)
