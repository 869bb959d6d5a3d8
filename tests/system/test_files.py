"""What differs between systems, by what a user would see of it."""

from datetime import UTC, datetime
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from khive_desktop.formats.saving import save_files
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.time import in_local_time
from khive_desktop.packs.desktop.pages.files import replacing
from khive_desktop.system import renames
from khive_desktop.system.paths import of_any_length, sqlite_address
from tests.folders.vault import Vault, write
from tests.privacy import is_private


def test_a_vault_may_have_long_paths_reserved_names_and_crlf(kg, tmp_path):
    deep = "/".join(["a long folder name " * 4 + "x"] * 5) + "/Deep.md"
    vault = Vault(kg, tmp_path / "Vault")
    write(of_any_length(vault.root), {deep: "See [[aux]].\r\n", "aux.md": "---\r\ntags: [a]\r\n---\r\n[[deep]]\r\n"})
    assert vault.add({}).links == {("Deep", "aux"), ("aux", "Deep")}
    file = replacing.inside(str(vault.root), deep)
    replacing.replace(file, file.read_bytes(), b"Nothing.\r\n")
    assert vault.compare().links == {("aux", "Deep")}


def test_a_name_that_changes_only_in_case_is_a_rename(kg, tmp_path):
    vault = Vault(kg, tmp_path)
    before = vault.add({"tides.md": "High and low."}).id("tides")
    # In two moves, since Wine takes the one for no change.
    vault.move("tides.md", "between")
    vault.move("between", "Tides.md")
    assert vault.compare().id("Tides") == before


@pytest.mark.windows
def test_a_folder_is_the_same_in_any_letter_case(kg, tmp_path):
    Vault(kg, tmp_path / "Notes").add({"inner/a.md": "A"})
    assert "overlaps" in str(kg.refused("desktop.add_folder", path=str(tmp_path / "notes" / "INNER").swapcase()))


@pytest.mark.windows
@pytest.mark.parametrize("path", [r"\a.md", "D:a.md", r"C:\a.md", r"..\a.md", r"\\server\share\a.md"])
def test_no_spelling_leads_out_of_a_folder(tmp_path, path):
    with pytest.raises(InvalidInput, match="outside the folder"):
        replacing.inside(str(tmp_path), path)


@pytest.mark.parametrize(
    ("path", "address"),
    [(r"C:\My #1\é.khive", "file:///C:/My%20%231/%C3%A9.khive"), (r"\\nas\home\a.khive", "file:////nas/home/a.khive")],
)
def test_sqlite_is_given_no_host(path, address):
    assert sqlite_address(SimpleNamespace(absolute=lambda: PureWindowsPath(path))) == address


def test_an_export_waits_for_a_program_that_lets_go(tmp_path, monkeypatch):
    (target := tmp_path / "out.csv").write_bytes(b"old")
    with target.open("rb") as scanner:
        monkeypatch.setattr(renames.time, "sleep", lambda seconds: scanner.close())
        save_files({target: [b"new"]})
    assert (target.read_bytes(), list(tmp_path.iterdir())) == (b"new", [target])


@pytest.mark.windows
def test_an_export_over_a_file_that_stays_open_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(renames, "PATIENCE_SECONDS", 0)
    (target := tmp_path / "out.csv").write_bytes(b"old")
    with target.open("rb"), pytest.raises(InvalidInput, match="open in another program; close it"):
        save_files({target: [b"new"]})
    assert (target.read_bytes(), list(tmp_path.iterdir())) == (b"old", [target])


def test_an_export_is_its_owners_alone(tmp_path):
    save_files({(target := tmp_path / "out.csv"): [b"secret"]})
    assert is_private(target)


@pytest.mark.parametrize("year", [1843, 1969, 2026, 3500])
def test_any_year_has_a_local_time(year):
    moment = datetime(year, 7, 1, tzinfo=UTC)
    assert in_local_time(moment) == moment
    assert in_local_time(moment.replace(tzinfo=None)).year == year
