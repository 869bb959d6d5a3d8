import pytest


@pytest.fixture
def take(kg, tmp_path):
    """Saves a text under a name, and imports it."""

    def run(text, name="table.csv", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return kg.take(tmp_path / name, **options)

    return run
