"""The user's own vaults and Zotero library, on the first page and in an empty store."""

from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from khive_desktop.gui.features.sources.folders.rules_dialog import RulesDialog
from khive_desktop.host.settings import Settings
from tests.gui.access.faults import faults_of
from tests.gui.access.tour import ROOM
from tests.gui.features.sources.folders.test_libraries import previewed
from tests.gui.user import launched
from tests.obsidian_list import list_vaults, vault_at
from tests.waiting import until
from tests.zotero_folder import Zotero, files_of

SECRET = "four unrelated words"


@pytest.fixture
def vault():
    made = vault_at("Documents/Notes", Engines="See [[Looms]].", Looms="They weave.")
    list_vaults(vault_at("Older"), made)
    return made


@pytest.fixture
def zotero():
    library = Zotero(Path.home() / "Zotero")
    library.item("Paper", "Ng, Al")
    return library


async def choose_a_passphrase(user):
    for _ in range(2):
        await user.type(SECRET)
        await user.press("Return")


async def save_the_key(user):
    await user.push("I have saved the recovery key")
    await user.push("Open the store")


async def test_the_latest_vault_has_the_keyboard_and_leads_to_the_map(qtbot, quick_keys, vault):
    before = files_of(vault)
    async with launched() as user:
        assert user.sees(str(Path("~/Documents/Notes")))
        assert user.sees("Your vault “Older”")
        await user.press("Return")
        assert user.sees("Your vault “Notes” stays as it is")
        await choose_a_passphrase(user)
        await save_the_key(user)
        await until(lambda: isinstance(user.front, RulesDialog) and user.front.submit_button.isEnabled())
        await user.press("Return")
        await until(lambda: user.edges() == {("Engines", "links to", "Looms")})
        assert user.map.isVisible()
        await user.press("Ctrl+L")
        await user.unlock(SECRET)
        assert user.front is user.window
    assert files_of(vault) == before


async def test_zotero_is_followed_even_after_a_lock_on_the_way(qtbot, quick_keys, zotero):
    async with launched() as user:
        await user.push("Your Zotero library")
        await choose_a_passphrase(user)
        await user.opener.holder.lock()
        await user.unlock(SECRET)
        await save_the_key(user)
        assert (await previewed(user))["Items"] == "1"
        await user.push("Watch")
        await until(lambda: "Paper" in user.names())


async def test_going_back_forgets_the_offer_and_the_empty_store_makes_it_again(qtbot, quick_keys, vault, zotero):
    async with launched() as user:
        await user.push("Your vault “Notes”")
        await user.push("Back")
        await user.push("Create a store")
        assert not user.sees("stays as it is")
        await choose_a_passphrase(user)
        await save_the_key(user)
        assert user.sees("This store is empty")
        assert user.sees("Your Zotero library")
        assert not user.sees("Watch Zotero")
        user.window.resize(ROOM)
        await user.rest()
        assert list(faults_of(user.window, set())) == []
        await user.push("Your vault “Notes”")
        await user.push("Watch the folder")
        await until(lambda: user.names() == ["Engines", "Looms"])
        link = user.button("Add your Zotero…")
        await user.click(link)
        await previewed(user)
        await user.push("Watch")
        await until(lambda: "Paper" in user.names() and not link.isVisible())


async def test_the_sample_leads_back_to_the_offers(sample, vault):
    async with sample as user:
        await user.push("Start your own…")
        assert user.sees("Your vault “Notes”")


async def test_many_vaults_leave_room_for_zotero_and_tab_goes_down_the_page(qtbot, zotero):
    list_vaults(*(vault_at(f"<b>{number} & {'long ' * 30}name") for number in range(6)))
    async with launched() as user:
        user.window.resize(ROOM)
        await user.rest()
        reached = []
        for _ in range(4):
            reached.append(QApplication.focusWidget().accessibleName()[:16])
            assert QApplication.focusWidget().width() <= 460
            await user.press("Tab")
        assert reached == ["Your vault “<b>5", "Your vault “<b>4", "Your Zotero libr", "Create a store"]
        assert list(faults_of(user.window, set())) == []


@pytest.mark.parametrize("is_lost", [False, True])
async def test_someone_who_has_a_store_is_not_led_to_a_second(qtbot, vault, store_path, is_lost):
    Settings().note_opened(store_path)
    if is_lost:
        store_path.unlink()
    async with launched() as user:
        if not is_lost:
            await user.push("Other stores")
        assert user.sees("Create a store")
        assert not user.sees("Your vault")
