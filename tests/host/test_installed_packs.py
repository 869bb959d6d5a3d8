import sys

import pytest

from khive_desktop import BootError, open_store
from tests.host.files import write
from tests.packs.client import Client

SOUND = """
from khive_desktop import Pack

class It(Pack):
    name, intentionally_verbless, entity_kinds, note_kinds = "zoo", True, {"animal": ()}, ("sighting",)
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    modules = []

    def installed(module, source, name="zoo"):
        modules.append(module)
        write(tmp_path / f"{module}.py", source)
        write(tmp_path / f"{module}-1.dist-info" / "METADATA", f"Name: {module}\nVersion: 1\n")
        write(tmp_path / f"{module}-1.dist-info" / "entry_points.txt", f"[khive_desktop.packs]\n{name} = {module}:It\n")
        monkeypatch.syspath_prepend(tmp_path)

    yield installed
    for module in modules:
        sys.modules.pop(module, None)


def failure_of(*packs):
    with pytest.raises(BootError) as failure:
        open_store(packs=packs)
    return failure.value


def test_an_installed_pack_is_imported_only_when_it_is_named(install):
    install("zoo_pack", SOUND), install("shadow_pack", SOUND, name="kg")
    open_store().close()
    assert failure_of("kg", "zo").details["known"][-1] == "zoo"
    assert "zoo_pack" not in sys.modules
    with open_store(packs=["kg", "zoo"]) as registry:
        assert "animal" in registry.runtime.ontology.entity_kinds
    assert "shadow_pack" not in sys.modules


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import no_such_library", "no_such_library"), ("It = 3", "not a Pack"), (SOUND.replace("zoo", "x"), "'zoo'")],
)
def test_a_pack_that_cannot_be_used_stops_boot_and_says_why(install, source, cause):
    install("zoo_pack", source)
    failure = failure_of("kg", "zoo")
    assert failure.problem == "pack_import"
    assert cause in failure.reason


def test_two_packages_cannot_offer_one_name(install):
    install("zoo_pack", SOUND), install("other_pack", SOUND)
    assert failure_of("kg", "zoo").problem == "pack_redeclared"


def test_the_records_of_a_pack_outlive_it(install, store_path, store_key, tmp_path):
    install("zoo_pack", SOUND)
    with Client(store_path, store_key, packs=["kg", "desktop", "zoo"]) as client:
        yak = client.entity("Yak", "animal")
        client.note("A yak grazed", yak, kind="sighting")
    with Client(store_path, store_key) as client:
        assert (client.names(), client.found("yak"), len(client.found("grazed", "note"))) == (["Yak"], ["Yak"], 1)
        assert client.neighbors(id=yak)[0]["kind"] == "sighting"
        client.update(id=yak, description="Hairy"), client.delete(id=yak), client.undo()
        client("desktop.export", path=str(tmp_path / "out.json"))
        assert "Hairy" in (tmp_path / "out.json").read_text()
        assert "unknown kind" in client.refused("create", kind="animal", name="Gnu").reason
