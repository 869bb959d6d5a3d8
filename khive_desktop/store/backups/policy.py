"""The user's choices about backups. They hold for every store, and are needed when a store can't be read."""

import os
from pathlib import Path

import platformdirs
from pydantic import BaseModel, Field, ValidationError

from khive_desktop.model.errors import InvalidInput, StorageError
from khive_desktop.store.file import file_errors
from khive_desktop.system import renames

_APP = "khive-desktop"
_MARK = "khive-backups.txt"
_MARK_TEXT = (
    "khive desktop keeps encrypted backups here, in one folder for each store.\n"
    "Leave this file in place: by it, the program tells that the drive is connected.\n"
)


def default_folder() -> Path:
    return platformdirs.user_data_path(_APP) / "backups"


def _policy_file() -> Path:
    return platformdirs.user_config_path(_APP) / "backups.json"


class Policy(BaseModel):
    automatic: bool = True
    #: None is the default folder.
    folder: Path | None = None
    #: Their backups are still listed.
    earlier_folders: list[Path] = Field(default_factory=list)
    every_minutes: int = Field(default=60, ge=5, le=1440)
    recent: int = Field(default=5, ge=1, le=999)
    daily: int = Field(default=7, ge=0, le=999)
    weekly: int = Field(default=4, ge=0, le=999)
    monthly: int = Field(default=12, ge=0, le=999)
    #: The most that one store's backups take of the disk that they are on.
    disk_percent: int = Field(default=20, ge=1, le=100)
    #: Stores of which the user knows that they are in a sync client's folder.
    synced_knowingly: list[Path] = Field(default_factory=list)

    @classmethod
    def load(cls) -> "Policy":
        """Refuses a file that it can't read, since the defaults might delete backups that the user meant to keep."""
        path = _policy_file()
        with file_errors("read", path):
            try:
                return cls.model_validate_json(path.read_bytes())
            except (FileNotFoundError, NotADirectoryError):
                return cls()
            except ValidationError as error:
                cure = "choose the backup settings again in Preferences, or delete that file"
                raise StorageError(f"{path} cannot be understood; {cure}") from error

    @classmethod
    def load_or_default(cls) -> "Policy":
        try:
            return cls.load()
        except StorageError:
            return cls()

    def save(self) -> None:
        path = _policy_file()
        try:
            text = self.model_dump_json(indent=2)
        except ValueError as error:
            raise InvalidInput("that path is not valid UTF-8, so it cannot be remembered") from error
        draft = path.with_suffix(f".{os.getpid()}")
        with file_errors("write", path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("w", encoding="utf-8") as written:
                written.write(text)
                written.flush()
                os.fsync(written.fileno())
            renames.replace(draft, path)

    @property
    def folders(self) -> list[Path]:
        """Wherever backups may be. New ones go to the first."""
        return list(dict.fromkeys([self.folder or default_folder(), *self.earlier_folders, default_folder()]))

    @property
    def absent_folder(self) -> Path | None:
        """The mount point of a drive that is away is an ordinary folder, so a chosen one is known by a mark in it."""
        return self.folder if self.folder and not os.path.lexists(self.folder / _MARK) else None

    @property
    def absent_folders(self) -> list[Path]:
        """The earlier ones too, whose backups cannot be looked at either."""
        chosen = filter(None, (self.folder, *self.earlier_folders))
        return [folder for folder in chosen if not os.path.lexists(folder / _MARK)]

    def reach_folder(self) -> Path:
        if self.absent_folder:
            cure = "connect its drive, or choose a folder in Preferences or with 'khive-desktop backups --folder'"
            raise StorageError(f"the backup folder {self.folder} is not available; {cure}")
        return self.folder or default_folder()

    def with_folder(self, folder: Path | None) -> "Policy":
        """Marks the folder, which shows that it can be written to."""
        if folder:
            with file_errors("keep backups in", folder):
                folder = folder.resolve()
                folder.mkdir(parents=True, exist_ok=True)
                (folder / _MARK).write_text(_MARK_TEXT, "utf-8")
        earlier = [each for each in self.folders if each not in (folder, default_folder())]
        return self.model_copy(update={"folder": folder, "earlier_folders": earlier})
