import os
import shutil
import subprocess
import sys

import pytest

from khive_desktop.model.errors import Cancelled, InvalidInput
from khive_desktop.search import models


def test_the_model_is_copied_from_a_folder_however_its_files_lie(model_folder, tmp_path):
    for file in (model_folder / "tokenizer.json", model_folder / "onnx" / "model_quantized.onnx"):
        shutil.copy(file, tmp_path)
    models.copy(tmp_path, models.default_folder())
    assert models.is_whole(models.default_folder())
    assert [path.name for path in models.default_folder().parent.iterdir()] == [models.DEFAULT]


def test_a_folder_without_the_model_is_refused_and_leaves_nothing(tmp_path):
    with pytest.raises(InvalidInput, match=r"does not hold tokenizer\.json"):
        models.copy(tmp_path, models.default_folder())
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("something else")
    with pytest.raises(InvalidInput, match="KHIVE_EMBEDDING_MODEL"):
        models.copy(tmp_path, models.default_folder())
    assert list(models.default_folder().parent.iterdir()) == []


def test_a_stopped_download_leaves_nothing(hub, tmp_path):
    script = """if True:
        import pathlib, sys
        from khive_desktop.model.errors import Cancelled
        from khive_desktop.search import models

        def stop_halfway(fraction):
            if fraction > 0.3:
                raise Cancelled("stopped")

        models.download(pathlib.Path(sys.argv[1]), stop_halfway)
    """
    command = [sys.executable, "-c", script, tmp_path / "model"]
    done = subprocess.run(command, env=os.environ | hub.variables, capture_output=True, text=True, check=False)
    assert done.stderr.splitlines()[-1].endswith(f"{Cancelled.__name__}: stopped")
    assert list(tmp_path.iterdir()) == []


def test_a_text_gets_the_same_vector_in_any_company(with_model):
    embedder = models.find(models.DEFAULT)
    assert (embedder.embed(["Cat"])[0] == embedder.embed(["A far longer text about tax law", "Cat"])[1]).all()
