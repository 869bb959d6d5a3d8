"""The config file: its tables, and where it is found."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from khive_desktop.formats.toml_text import parse_toml
from khive_desktop.model.errors import BootError, InvalidInput
from khive_desktop.model.values import check_namespace
from khive_desktop.runtime.gate import CallerEnrollmentGate
from khive_desktop.runtime.identity import Identity
from khive_desktop.runtime.params import Count, Params, Positive
from khive_desktop.runtime.settings import MAIN, MIN_HYDRATION_BYTES, RuntimeSettings


def _spelt_as_namespace(text: str) -> str:
    try:
        return check_namespace(text)
    except InvalidInput as error:
        raise ValueError(f"{text!r} must be spelt like a namespace, and {error.reason}") from None


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not the name of a time zone, such as Europe/Paris") from None
    return name


def _check_differ(names: list[str], table: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"two of [[{table}]] are named {repeated[0]!r}")


_Name = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]


class _Lenient(Params):
    """A table in which other khive programs may keep keys of their own."""

    model_config = ConfigDict(extra="ignore")


class ActorTable(Params):
    id: Annotated[str, AfterValidator(lambda text: text.strip() and _spelt_as_namespace(text.strip()))] | None = None
    display_name: str | None = None
    visible_namespaces: list[Annotated[str, AfterValidator(_spelt_as_namespace)]] = Field(default_factory=list)


class GateTable(Params):
    granted_actors: list[str] = Field(default_factory=list)
    grant_unattributed: bool = False

    def as_gate(self) -> CallerEnrollmentGate:
        return CallerEnrollmentGate(self.granted_actors, self.grant_unattributed)


class RuntimeTable(_Lenient):
    packs: list[str] = Field(default_factory=list)
    blob_hydration_bytes: int = Field(RuntimeSettings.blob_hydration_bytes, ge=MIN_HYDRATION_BYTES)
    brain_profile: str | None = None


class DisplayTable(_Lenient):
    timezone: Annotated[str, AfterValidator(_known_zone)] | None = None


class EngineTable(_Lenient):
    name: _Name
    model: _Name
    default: bool = False
    dims: Positive | None = None


class BackendTable(Params):
    name: _Name
    kind: Literal["sqlite", "memory"] = "sqlite"
    path: _Name | None = None
    read_only: bool = False

    @property
    def file(self) -> Path | None:
        return Path(self.path) if self.path and self.kind == "sqlite" else None


class PackTable(_Lenient):
    backend: str = MAIN
    no_embed: bool = False


class BlobTable(Params):
    root: str | None = None
    floor_bytes: Count = RuntimeSettings.blob_floor_bytes


class StorageTable(Params):
    blob: BlobTable = Field(default_factory=BlobTable)


class Config(_Lenient):
    actor: ActorTable = Field(default_factory=ActorTable)
    gate: GateTable | None = None
    runtime: RuntimeTable = Field(default_factory=RuntimeTable)
    display: DisplayTable = Field(default_factory=DisplayTable)
    embedding_model: str | None = None
    engines: list[EngineTable] = Field(default_factory=list)
    backends: list[BackendTable] = Field(default_factory=list)
    packs: dict[str, PackTable] = Field(default_factory=dict)
    storage: StorageTable = Field(default_factory=StorageTable)

    @model_validator(mode="after")
    def _check_engines(self) -> Self:
        _check_differ([engine.name for engine in self.engines], "engines")
        if self.engines and (defaults := sum(engine.default for engine in self.engines)) != 1:
            raise ValueError(f"exactly one of [[engines]] must have default = true, not {defaults}")
        return self

    @model_validator(mode="after")
    def _check_backends(self) -> Self:
        _check_differ(names := [backend.name for backend in self.backends] or [MAIN], "backends")
        if MAIN not in names:
            raise ValueError(f"one of [[backends]] must be named {MAIN!r}")
        for backend in self.secondaries:
            if backend.kind == "sqlite" and not backend.path:
                raise ValueError(f"the backend {backend.name} needs a path")
            if backend.file and self.main.kind == "memory":
                raise ValueError(f"the backend {backend.name} is a file, so {MAIN} must be one too, to lend it a key")
        for name, pack in self.packs.items():
            if pack.backend not in names:
                raise ValueError(f"[packs.{name}] names the backend {pack.backend!r}; declared: {', '.join(names)}")
        if self.packs.get("desktop", PackTable()).backend != MAIN:
            raise ValueError(f"the pack desktop stays on {MAIN}, which alone has undo")
        return self

    @property
    def main(self) -> BackendTable:
        return next((backend for backend in self.backends if backend.name == MAIN), BackendTable(name=MAIN))

    @property
    def secondaries(self) -> list[BackendTable]:
        return [backend for backend in self.backends if backend.name != MAIN]

    def identity(self, actor_id: str | None = None) -> Identity:
        return Identity(actor_id=actor_id or self.actor.id, visible_namespaces=tuple(self.actor.visible_namespaces))

    @property
    def settings(self) -> RuntimeSettings:
        zone = ZoneInfo(self.display.timezone) if self.display.timezone else None
        runtime = self.runtime
        return RuntimeSettings(zone, runtime.brain_profile, runtime.blob_hydration_bytes, self.storage.blob.floor_bytes)


def read_config(path: Path) -> Config:
    try:
        config = Config.parse(parse_toml(path.read_text("utf-8-sig")))
        for backend in config.backends:
            # From the file's own folder, so that it means the same wherever a program is started.
            backend.path = backend.path and str((path.parent / Path(backend.path).expanduser()).resolve())
    except (OSError, ValueError, RuntimeError, InvalidInput) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "reason", None) or str(error)
        cause = cause.removeprefix("arguments: ").replace("unknown argument", "unknown key")
        raise BootError(f"the config file {path} cannot be used: {cause}", problem="config") from None
    return config


def load_config(store: Path | None, named: Path | None = None) -> Config:
    """From the file named, else the one beside the store, else the user's own. The working folder is not searched."""
    usual = [store.parent / ".khive" / "config.toml"] if store else []
    usual.append(platformdirs.user_config_path("khive-desktop") / "config.toml")
    path = named or os.environ.get("KHIVE_CONFIG") or next(filter(os.path.isfile, usual), None)
    return read_config(Path(path)) if path else Config()
