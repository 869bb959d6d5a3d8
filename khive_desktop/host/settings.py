"""What is remembered outside any store. It is not encrypted, so it holds paths and choices, never a user's text."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import BaseModel, Field, ValidationError

_APP = "khive-desktop"
_MAX_RECENT = 8

ThemeChoice = Literal["system", "light", "dark"]


def default_store() -> Path:
    return platformdirs.user_data_path(_APP) / "graph.khive"


def _settings_file() -> Path:
    return platformdirs.user_config_path(_APP) / "settings.json"


class Settings(BaseModel):
    recent_stores: list[Path] = Field(default_factory=list)
    theme: ThemeChoice = "system"
    #: Without a key or a click. 0 is never.
    lock_after_minutes: int = Field(default=15, ge=0)
    #: And before the computer sleeps.
    lock_with_screen: bool = True
    #: The window's size and place, and the widths of its panes, and those that are put away.
    window: str = ""
    pane_widths: list[int] = Field(default_factory=list)
    hidden_panes: list[str] = Field(default_factory=list)

    @classmethod
    def load(cls) -> "Settings":
        """Lost settings cost only convenience, so an unreadable file means the defaults."""
        try:
            return cls.model_validate_json(_settings_file().read_bytes())
        except (OSError, ValidationError):
            return cls()

    def save(self) -> None:
        with suppress(OSError):
            _settings_file().parent.mkdir(parents=True, exist_ok=True)
            _settings_file().write_text(self.model_dump_json(indent=2), "utf-8")

    def existing_stores(self) -> list[Path]:
        return [path for path in self.recent_stores if os.path.isfile(path)]  # noqa: PTH113 - it never raises

    def lost_store(self) -> Path | None:
        """The one that was open last, if it is gone."""
        return next((path for path in self.recent_stores[:1] if not os.path.lexists(path)), None)

    def note_opened(self, path: Path) -> None:
        # JSON cannot hold a name that is not UTF-8.
        with suppress(UnicodeError):
            str(path := path.resolve()).encode()
            self.recent_stores = list(dict.fromkeys([path, *self.recent_stores]))[:_MAX_RECENT]
            self.save()
