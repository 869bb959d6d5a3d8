import pytest

from khive_desktop.gui.kit import theme


@pytest.fixture
def screen(qapp):
    """The application, in the light theme."""
    if theme.current() is not theme.LIGHT or not qapp.styleSheet():
        theme.apply(qapp, theme.LIGHT)
    return qapp
