"""The `passphrase` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from khive_desktop.cli.session import (
    AsJson,
    ConfigFile,
    Db,
    key_for,
    new_passphrase,
    refusals,
    show,
    terminal_progress,
)
from khive_desktop.model.errors import InvalidInput, ReadOnly

if TYPE_CHECKING:
    from khive_desktop.store.rekeying import Outcome


def passphrase(
    db: Db = None,
    finish: Annotated[
        bool, typer.Option("--finish", help="Only complete an interrupted change, and print the recovery key.")
    ] = False,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Change the passphrase, of the automatic backups too, and print the new recovery key.

    The new passphrase is asked for, or taken from KHIVE_NEW_PASSPHRASE.
    """
    from khive_desktop.host.passphrase import secondaries_of
    from khive_desktop.host.programs import locate
    from khive_desktop.store import rekeying

    with refusals(as_json):
        path, settings = locate(db, config)
        if path is None:
            raise InvalidInput("a store in memory has no passphrase; name a file")
        if settings.main.read_only:
            raise ReadOnly(f"the config file makes {path.name} read-only, so its passphrase cannot be changed")
        key, typed = key_for(path)
        secondaries = secondaries_of(settings, path, key, typed)
        new = None if finish else new_passphrase("KHIVE_NEW_PASSPHRASE")
        with terminal_progress() as progress:
            if new is None:
                outcome = rekeying.finish(path, key, secondaries, progress)
            else:
                outcome = rekeying.change_passphrase(path, key, new, secondaries, progress)
    value = {
        "path": str(path),
        "recovery_key": outcome.key.recovery_key,
        "backups": outcome.backups,
        "secondaries": outcome.secondaries,
        "remembered": outcome.is_remembered,
        "cautions": outcome.cautions,
    }
    show(as_json, value, _account(outcome, "Checked" if finish else "Changed", str(path)))


def _account(outcome: "Outcome", done: str, store: str) -> str:
    lines = [f"{done} the passphrase of {store}"]
    if outcome.backups or outcome.secondaries:
        lines.append(f"Re-keyed with it: backups {outcome.backups}, secondary backends {outcome.secondaries}")
    if outcome.is_remembered:
        lines.append("The system keyring holds the new key.")
    advice = "Keep it in place of the old one. Copies that you made yourself still have the old passphrase."
    return "\n".join([*lines, *outcome.cautions, f"Recovery key: {outcome.key.recovery_key}", advice])
