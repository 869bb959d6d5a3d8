import asyncio
import re
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from khive_desktop import BootError, Identity, Pack, PermissionDenied, open_store
from khive_desktop.host.agents import AgentGate
from khive_desktop.host.boot import boot
from khive_desktop.host.config import Config, load_config
from khive_desktop.host.programs import actor_from, boot_for_window
from khive_desktop.runtime.gate import AllowAllGate
from khive_desktop.runtime.settings import RuntimeSettings
from khive_desktop.serve.service import fingerprint
from khive_desktop.serve.setup import Setup
from tests.host.files import beside, users_own, write
from tests.search.test_engines import TwoModels

MAIN = '[[backends]]\nname = "main"\n'
ENGINE = '[[engines]]\nname = "{0}"\nmodel = "{0}"\ndefault = {1}\n'.format


@pytest.fixture
def configured(tmp_path):
    return lambda text, **options: open_store(config=write(tmp_path / "c.toml", text), **options)


def packs_of(registry):
    return [pack.name for pack in registry.packs]


def test_the_first_config_file_found_is_used_and_the_working_folder_is_not_searched(store_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for stray in ("khive.toml", ".khive/config.toml"):
        write(tmp_path / stray, '[actor]\nid = "stray"')
    assert load_config(store_path).actor.id is None
    users_own('[actor]\nid = "user"\n[unknown]')
    assert load_config(store_path).actor.id == "user"
    beside(store_path, '[actor]\nid = "beside"')
    assert load_config(store_path).actor.id == "beside"
    monkeypatch.setenv("KHIVE_CONFIG", "khive.toml")
    assert load_config(store_path).actor.id == "stray"
    assert load_config(store_path, write(tmp_path / "named.toml", '[actor]\nid = "named"')).actor.id == "named"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[gate", "line|end"),
        ("[gate]\ngranted = []", "unknown key 'gate.granted'"),
        ("[actor]\nname = 'x'", "unknown key 'actor.name'"),
        ("[actor]\nid = 3", "actor.id"),
        ("[actor]\nid = 'two words'", "actor.id.*namespace"),
        ("[actor]\nvisible_namespaces = ['a b']", "actor.visible_namespaces"),
        ("[storage]\nblobs = 1", "storage.blobs"),
        ("[storage.blob]\nfolder = 'x'", "storage.blob.folder"),
        ("[runtime]\nblob_hydration_bytes = 67108863", "blob_hydration_bytes.*67108864"),
        ("[display]\ntimezone = 'Mars/Olympus'", "display.timezone.*Mars/Olympus"),
        ("[display]\ntimezone = '../zone'", "display.timezone"),
        (ENGINE("a", "false"), "exactly one"),
        (ENGINE("a", "true") + ENGINE("b", "true"), "exactly one"),
        (ENGINE("a", "true") + ENGINE("a", "false"), "two of .* named 'a'"),
        (MAIN + "cache_mb = 1", "backends.0.cache_mb"),
        (MAIN + "kind = 'postgres'", "backends.0.kind"),
        (MAIN * 2, "two of .* named 'main'"),
        ("[[backends]]\nname = 'other'\nkind = 'memory'", "must be named 'main'"),
        (MAIN + "[[backends]]\nname = 'other'", "other needs a path"),
        (MAIN + "kind = 'memory'\n[[backends]]\nname = 'other'\npath = 'o.khive'", "lend it a key"),
        ("[packs.gtd]\nbackend = 'other'", "packs.gtd.*'other'"),
        (MAIN + "[[backends]]\nname = 'o'\nkind = 'memory'\n[packs.desktop]\nbackend = 'o'", "undo"),
    ],
)
def test_a_config_that_cannot_be_used_stops_boot(configured, text, cause):
    with pytest.raises(BootError, match=f"c.toml cannot be used: .*({cause})"):
        configured(text)


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(BootError, match="No such"):
        load_config(None, tmp_path / "c.toml")


def test_the_manuals_example_boots(store_path, store_key):
    manual = (Path(__file__).parents[2] / "docs" / "reference" / "configuration.md").read_text("utf-8")
    beside(store_path, re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)[0])
    with boot_for_window(store_path, store_key) as registry:
        assert registry.runtime_of("comm").store.path == store_path.with_name("mail.khive")


def test_the_library_reads_no_file_that_it_was_not_given(store_path, store_key, monkeypatch):
    for broken in (users_own("[gate"), beside(store_path, "[gate")):
        monkeypatch.setenv("KHIVE_CONFIG", str(broken))
    monkeypatch.setenv("KHIVE_ACTOR", "scout")
    with open_store(store_path, store_key.recovery_key) as registry:
        assert registry.identity == Identity()
        assert registry.runtime.settings == RuntimeSettings(None, None, 268435456)


def test_the_settings_reach_every_packs_runtime(configured):
    text = "[runtime]\nblob_hydration_bytes = 67108864\nbrain_profile = 'p'\n[display]\ntimezone = 'Asia/Tokyo'\n"
    text += "[storage.blob]\nfloor_bytes = 5\n[actor]\nid = 'me'\ndisplay_name = 'Me'\nvisible_namespaces = ['lab']\n"
    with configured(f"{text}{MAIN}[[backends]]\nname = 'o'\nkind = 'memory'\n[packs.gtd]\nbackend = 'o'") as registry:
        for pack in ("kg", "gtd"):
            assert registry.runtime_of(pack).settings == RuntimeSettings(ZoneInfo("Asia/Tokyo"), "p", 67108864, 5)
        assert registry.identity == Identity(actor_id="me", visible_namespaces=("lab",))


def test_the_config_names_packs_only_if_nothing_else_does_and_placing_one_does_not_load_it(configured, monkeypatch):
    text = "[runtime]\npacks = ['kg', 'comm']\n[packs.gtd]\nno_embed = true"
    with configured(text) as registry:
        assert packs_of(registry) == ["kg", "comm"]
    monkeypatch.setenv("KHIVE_PACKS", "kg desktop")
    with configured(text) as registry, configured(text, packs=["kg"]) as narrow:
        assert (packs_of(registry), packs_of(narrow)) == (["kg", "desktop"], ["kg"])


def test_the_window_keeps_its_own_packs_and_not_its_agents_name(store_path, store_key):
    beside(store_path, "[runtime]\npacks = ['gtd']\n[actor]\nid = 'scout'\nvisible_namespaces = ['lab']")
    with boot_for_window(store_path, store_key) as registry:
        assert packs_of(registry) == ["kg", "desktop", "gtd"]
        assert registry.identity == Identity(visible_namespaces=("lab",))


def test_the_order_of_the_names_that_override_the_actor(monkeypatch):
    assert actor_from() is None
    monkeypatch.setenv("KHIVE_NAMESPACE", "4")
    assert (actor_from(), actor_from(None, "3")) == ("4", "3")
    monkeypatch.setenv("KHIVE_ACTOR", "2")
    assert (actor_from(None, "3"), actor_from("1", "3")) == ("2", "1")


@pytest.mark.parametrize(
    ("text", "variable", "options", "model"),
    [
        ("", "", {}, "all-minilm-l6-v2"),
        ("embedding_model = 'ab'", "", {}, "ab"),
        ("embedding_model = 'ab'", "xyz", {}, "xyz"),
        (ENGINE("xyz", "false") + ENGINE("ab", "true"), "xyz", {}, "ab"),
        (ENGINE("ab", "true"), "", {"embedding_model": "xyz"}, "xyz"),
        (ENGINE("ab", "true"), "", {"no_embed": True}, None),
    ],
)
def test_which_model_is_the_default(configured, monkeypatch, text, variable, options, model):
    monkeypatch.setenv("KHIVE_EMBEDDING_MODEL", variable)
    with configured(text, packs=["kg", TwoModels], **options) as registry:
        assert registry.runtime.meaning.model == model


async def test_a_pack_with_no_embed_gets_no_vectors_on_a_backend_that_it_shares(configured):
    class Diary(Pack):
        name, note_kinds, intentionally_verbless = "diary", ("entry",), True

    text = "embedding_model = 'ab'\n[packs.diary]\nno_embed = true"
    with configured(text, packs=["kg", TwoModels, Diary]) as registry:
        for kind in ("entry", "insight"):
            await registry.dispatch("create", {"kind": kind, "content": "abba x"})
        assert await registry.runtime.reindex() == 1
        hits = await registry.dispatch("search", {"kind": "note", "query": "baab"})
        assert [hit["note_kind"] for hit in hits] == ["insight"]


def test_a_blob_root_is_accepted_with_a_warning_and_never_made(configured, tmp_path, caplog):
    with configured(f"[storage.blob]\nroot = '{tmp_path / 'blobs'}'") as registry:
        asyncio.run(registry.dispatch("blob.put", {"bytes": "aGk="}))
    assert "no effect" in caplog.text
    assert not (tmp_path / "blobs").exists()


@pytest.mark.parametrize(
    ("table", "admitted"),
    [
        ("", []),
        ("granted_actors = ['scout', 'local']", ["scout"]),
        ("grant_unattributed = true", [None, "local"]),
    ],
)
async def test_in_the_library_a_gate_table_decides_on_every_caller(configured, table, admitted):
    passed = []
    with configured(f"[gate]\n{table}") as registry:
        for name in ("scout", "Scout", "scout:1", None, "local"):
            try:
                await registry.dispatch_with_identity(
                    "create", {"kind": "person", "name": "A"}, Identity(actor_id=name)
                )
                passed.append(name)
            except PermissionDenied as refusal:
                event = refusal.details["audit_event_id"]
        assert registry.runtime.store.has_queued(event) or await registry.runtime.store.read(
            lambda reader: reader.db.execute("SELECT 1 FROM events WHERE id = ?", [event]).fetchone()
        )
    assert passed == admitted


async def test_a_grant_lasts_only_while_the_file_has_it_and_a_hosts_own_gate_comes_first(
    configured, store_path, store_key
):
    store = {"path": store_path, "passphrase": store_key.recovery_key, "identity": Identity(actor_id="scout")}
    with configured("[gate]\ngranted_actors = ['scout']", **store) as registry:
        await registry.dispatch("stats")
    with configured("[gate]", **store) as registry, pytest.raises(PermissionDenied):
        await registry.dispatch("stats")
    with configured("[gate]", gate=AllowAllGate(), **store) as registry:
        assert (await registry.dispatch("stats"))["entities"] == 0


def test_the_fingerprint_covers_each_setting_that_changes_a_request(store_path, store_key, tmp_path):
    def id_of(tables, path=None, key=None):
        config = Config.parse(tables)
        with boot(path, key, config=config, gate=AgentGate(config.gate)) as registry:
            return fingerprint(registry)

    other = {"name": "other", "path": str(tmp_path / "other.khive")}
    two = {"backends": [{"name": "main"}, other]}
    settings = [
        {"gate": {}},
        {"gate": {"grant_unattributed": True}},
        {"runtime": {"packs": ["kg"]}},
        {"runtime": {"brain_profile": "p"}},
        {"runtime": {"blob_hydration_bytes": 2**27}},
        {"display": {"timezone": "Asia/Tokyo"}},
        {"engines": [{"name": "e", "model": "all-minilm-l6-v2", "default": True}]},
        {"packs": {"gtd": {"no_embed": True}}},
        {"backends": [{"name": "main", "read_only": True}]},
        two,
        two | {"packs": {"gtd": {"backend": "other"}}},
    ]
    assert len({id_of(each) for each in [{}, *settings]}) == len(settings) + 1
    assert all(Setup(None, Config.parse(each)).is_particular for each in settings)
    assert id_of({"actor": {"id": "scout"}}) == id_of({})
    assert not Setup(None, Config.parse({"actor": {"id": "scout"}})).is_particular
    assert id_of(two) == id_of(two, store_path, store_key)
