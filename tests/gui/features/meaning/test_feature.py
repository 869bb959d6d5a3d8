import shutil
import threading
from pathlib import Path

import pytest

from khive_desktop.gui.features.meaning.feature import MeaningFeature
from khive_desktop.search import models
from tests.waiting import until

PETS = [{"name": name} for name in ("Cat", "Kitten", "Mortgage")]


def feature(user):
    return next(each for each in user.bench.features if isinstance(each, MeaningFeature))


def similar(user):
    rows = feature(user).similar.rows.list
    return [rows.item(row).text() for row in range(rows.count())]


@pytest.fixture
def local_hub(hub, monkeypatch):
    """The client reads its address once, when it is imported."""
    from huggingface_hub import constants

    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.variables["HF_ENDPOINT"])
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setenv("NO_PROXY", hub.variables["NO_PROXY"])
    return hub


async def test_the_model_is_downloaded_on_a_click_and_then_similar_records_are_listed(opened, local_hub):
    async with opened() as user:
        await user.do("create", kind="concept", items=PETS)
        await user.find("Cat")
        await user.push("Set up search by meaning…")
        assert local_hub.requests == []
        local_hub.refusal = 403
        await user.push("Download")
        assert user.sees("The model could not be downloaded")
        local_hub.refusal = None
        await user.push("Download")
        assert await until(lambda: similar(user)) == ["Kitten"]
        await user.click_row(feature(user).similar.rows.list, 0)
        assert (user.view.selection, similar(user)) == ((user.seq("Kitten"),), ["Cat"])
        await user.find("home loan")
        assert user.view.selection == (user.seq("Mortgage"),)
        assert user.sees("Nothing else is close in meaning.")
        await user.do("create", kind="concept", name="Bank loan")
        assert await until(lambda: similar(user)) == ["Bank loan"]


async def test_the_model_is_taken_from_a_folder(opened, model_folder, tmp_path):
    async with opened() as user:
        await user.do("create", kind="concept", items=PETS)
        await user.menu("Edit", "Set up search by meaning")
        await user.push("Use a folder…")
        await user.pick_files(tmp_path)
        assert user.sees("does not hold tokenizer.json")
        await user.push("Use a folder…")
        await user.pick_files(model_folder)
        await user.find("Cat")
        assert await until(lambda: similar(user)) == ["Kitten"]


async def test_indexing_is_cancelled_resumed_and_taken_up_after_a_restart(with_model, opened, monkeypatch):
    monkeypatch.setattr("khive_desktop.search.indexer._RECORDS_AT_ONCE", 1)
    async with opened() as user:
        runtime, progress = user.bench.session.registry.runtime, feature(user).progress
        await runtime.reindex()
        meaning, embedder, allowed = runtime.meaning, runtime.meaning.embedder(), threading.Semaphore(1)
        embed, embedder.embed = embedder.embed, lambda texts: allowed.acquire(timeout=60) and embed(texts)
        await user.do("create", kind="concept", items=[{"name": f"Cat {number}"} for number in range(10)])
        await until(lambda: user.sees("Indexing 10%"))
        await user.click(progress.switch)
        allowed.release()
        await until(lambda: not meaning.status.is_working)
        left = meaning.status.waiting
        assert user.sees(f"{left} records not indexed")
        await user.push("Resume")
        allowed.release()
        await until(lambda: meaning.status.waiting < left)
        await user.click(progress.switch)
        allowed.release()
        await until(lambda: not meaning.status.is_working)
        left = meaning.status.waiting
    async with opened() as user:
        meaning = user.bench.session.registry.runtime.meaning
        await until(lambda: meaning.status[:3] == (left, 0, False))
        assert left > 0
        assert not feature(user).progress.isVisible()


async def test_a_damaged_model_is_reported_and_can_be_replaced(opened, model_folder):
    models.copy(model_folder, models.default_folder())
    (models.default_folder() / "onnx" / "model_quantized.onnx").write_bytes(b"cut short")
    async with opened() as user:
        await user.do("create", kind="concept", items=PETS)
        await until(lambda: user.sees("Indexing failed"))
        await user.find("Cat")
        assert user.sees("could not be loaded")
        await user.menu("Edit", "Set up search by meaning")
        await user.push("Use a folder…")
        await user.pick_files(model_folder)
        assert await until(lambda: similar(user)) == ["Kitten"]
        assert not user.sees("Indexing failed")


async def test_the_multilingual_model_is_suggested_and_stays_the_stores_own(
    opened, model_folder, tmp_path, monkeypatch
):
    # The English model's files stand in for it, under its names.
    for name, own in zip(models.ENGLISH.files, models.MULTILINGUAL.files, strict=True):
        shutil.copy(model_folder / name, tmp_path / Path(own).name)
    monkeypatch.setattr(models.Model, "files", property(_english_files_named_as))
    async with opened() as user:
        await user.do("create", kind="concept", items=PETS)
        assert not user.sees("Search in your languages")
        await user.do("create", kind="concept", items=[{"name": f"今天的潮水比昨天高了很多 {n}"} for n in range(3)])
        await user.push("Search in your languages…")
        assert user.sees(models.MULTILINGUAL.repository)
        await user.push("Use a folder…")
        await user.pick_files(tmp_path)
        await user.find("Cat")
        assert await until(lambda: similar(user)) == ["Kitten"]
        assert not user.sees("Search in your languages")
    async with opened() as user:
        assert user.bench.session.registry.runtime.meaning.model == models.MULTILINGUAL.name
        assert not user.sees("Search in your languages")


def _english_files_named_as(model):
    return dict(zip(("tokenizer.json", model.network), models.ENGLISH.checksums, strict=True))
