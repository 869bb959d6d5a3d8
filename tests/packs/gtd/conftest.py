import pytest


@pytest.fixture
def task(kg):
    """Adds a task, and returns its full id."""
    return lambda title="A task", **fields: kg("gtd.assign", title=title, **fields)["full_id"]
