"""The `check`, `backup`, `backups` and `restore` commands. None opens the store for writing, or upgrades it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from khive_desktop.cli.session import AsJson, ConfigFile, Db, ask, key_for, refusals, say, show, terminal_progress
from khive_desktop.model.errors import Damaged, InvalidInput, NotFound, ReadOnly, StorageError, WrongKey
from khive_desktop.model.values import Json

if TYPE_CHECKING:
    from khive_desktop.host.config import Config
    from khive_desktop.store.backups.shelves import Backup
    from khive_desktop.store.checking import Finding
    from khive_desktop.store.keys import StoreKey


_BACKUP_PASSPHRASE = "KHIVE_BACKUP_PASSPHRASE"


def _located(db: Path | None, config_file: Path | None) -> tuple[Path, "Config"]:
    from khive_desktop.host.programs import locate

    store, config = locate(db, config_file)
    if store is None:
        raise InvalidInput("a store in memory has no file; name one")
    return store, config


def _files(store: Path, config: "Config", key: "StoreKey", typed: str | None) -> dict[Path, "StoreKey"]:
    """The main store first, then its secondary backends."""
    from khive_desktop.host.backends import key_of_secondary, secondary_files

    present = filter(Path.exists, secondary_files(config).values())
    return {store: key} | {each: key_of_secondary(each, store, key, typed) for each in present}


def _finding_lines(finding: "Finding") -> list[str]:
    verdict = "skipped" if finding.faults is None else "FAILED" if finding.faults else "ok"
    return [f"  {verdict:8}{finding.title}", *(f"{'':12}{fault}" for fault in finding.faults or ())]


def check(
    path: Annotated[Path | None, typer.Argument(help="A store or a backup, in place of --db.")] = None,
    db: Db = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Check the store's file for damage, without changing it. The status is 0 if it is sound, and 1 if not."""
    from khive_desktop.host.config import Config
    from khive_desktop.store import checking

    with refusals(as_json):
        store, settings = (path, Config()) if path else _located(db, config)
        try:
            key, typed = key_for(store)
        except Damaged as error:
            found = {store: checking.beyond_reading(error)}
        else:
            files = _files(store, settings, key, typed)
            with terminal_progress() as progress:
                found = {each: checking.check(each, its_key, progress) for each, its_key in files.items()}
    lines, reports = [], []
    for each, findings in found.items():
        is_sound = checking.is_sound(findings)
        lines += [f"{each} is {'sound' if is_sound else 'DAMAGED'}."]
        lines += [line for finding in findings for line in _finding_lines(finding)]
        reports.append({"path": str(each), "ok": is_sound, "checks": {f.part: f.faults for f in findings}})
    if not (is_ok := all(report["ok"] for report in reports)):
        lines.append("Nothing was changed. 'khive-desktop backups' lists what 'khive-desktop restore' can go back to.")
    show(as_json, {"ok": is_ok, "files": reports}, "\n".join(lines))
    raise typer.Exit(0 if is_ok else 1)


def backup(
    path: Annotated[Path | None, typer.Argument(help="The file to write. It must not exist yet.")] = None,
    auto: Annotated[bool, typer.Option("--auto", help="Add to the automatic backups, and thin them out.")] = False,
    db: Db = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Write a verified, encrypted copy of the store, which may be open meanwhile. The same passphrase opens it."""
    from khive_desktop.host.backups import write_copies
    from khive_desktop.store.backups.cleaning import clean_backups
    from khive_desktop.store.backups.making import back_up
    from khive_desktop.store.backups.shelves import described

    if bool(path) == auto:
        raise typer.BadParameter("name a file to write, or give --auto", param_hint="PATH")
    with refusals(as_json):
        store, settings = _located(db, config)
        files = _files(store, settings, *key_for(store))
        with terminal_progress() as progress:
            if path:
                made = dict.fromkeys(write_copies(files, path, progress), True)
            else:
                backed_up = (back_up(each, key, progress) for each, key in files.items())
                made = {each.path: is_new for each, is_new in backed_up}
                for each, key in files.items():
                    for unreached in clean_backups(each, key, progress).unreached:
                        say(f"khive-desktop: may still hold erased text: {unreached}", error=True)
        reports = [{"path": str(each), "bytes": each.stat().st_size, "new": is_new} for each, is_new in made.items()]
    lines = (f"{'Wrote and verified' if is_new else 'No change since'} {each}" for each, is_new in made.items())
    show(as_json, reports[0] | {"secondaries": reports[1:]}, "\n".join(lines))
    if faulty := [each for each in made if auto and described(each).occasion == "faulty"]:
        say(f"khive-desktop: {faulty[0].name} has faults, as has its store; run 'khive-desktop check'", error=True)
        raise typer.Exit(1)


def _backup_json(listed: "Backup") -> Json:
    made_at = listed.made_at.isoformat()
    return {"path": str(listed.path), "made_at": made_at, "occasion": listed.occasion, "bytes": listed.size}


def backups(
    folder: Annotated[Path | None, typer.Option(help="Keep all stores' backups here from now on.")] = None,
    automatic: Annotated[bool | None, typer.Option("--on/--off", help="Turn automatic backups on or off.")] = None,
    disk_percent: Annotated[
        int | None, typer.Option(min=1, max=100, help="The most that a store's backups take of their disk.")
    ] = None,
    keep_synced: Annotated[
        bool, typer.Option("--keep-synced", help="Stop warning that this store is in a sync client's folder.")
    ] = False,
    db: Db = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """List the store's automatic backups, newest first, or choose where they go. It needs no passphrase."""
    from khive_desktop.model.attachments import size_words
    from khive_desktop.store.backups.policy import Policy
    from khive_desktop.store.backups.shelves import automatic_backups
    from khive_desktop.store.sync_folders import dismiss_sync_warning

    with refusals(as_json):
        store, _ = _located(db, config)
        if folder:
            Policy.load_or_default().with_folder(folder).save()
        if automatic is not None:
            Policy.load().model_copy(update={"automatic": automatic}).save()
        if disk_percent:
            Policy.load().model_copy(update={"disk_percent": disk_percent}).save()
        if keep_synced:
            dismiss_sync_warning(store)
        policy, listed = Policy.load(), automatic_backups(store)
    state = f"Automatic backups are {'on' if policy.automatic else 'off'}. Their folder is {policy.folders[0]}"
    lines = [f"{each.made_at.astimezone():%Y-%m-%d %H:%M}  {size_words(each.size):>10}  {each.path}" for each in listed]
    value = {
        "automatic": policy.automatic,
        "folder": str(policy.folders[0]),
        "disk_percent": policy.disk_percent,
        "folder_available": not policy.absent_folder,
        "backups": list(map(_backup_json, listed)),
    }
    state += ", which is NOT AVAILABLE." if policy.absent_folder else ""
    show(as_json, value, "\n".join([state, *(lines or [f"There is no backup of {store}"])]))


def _keys_to_restore(store: Path, source: Path) -> tuple["StoreKey", "StoreKey | None"]:
    """The backup's key, and the store's unless that is gone, or too damaged to tell."""
    from khive_desktop.host.boot import remembered_key
    from khive_desktop.store.backups.restoring import known_key
    from khive_desktop.store.file import find_key, read_salt

    read_salt(source)
    try:
        store_key, typed = key_for(store)
    except WrongKey:
        # Whoever has forgotten the store's passphrase may go back to a backup's, but not by a slip of the finger.
        if _BACKUP_PASSPHRASE not in os.environ:
            raise
        store_key, typed = None, None
    except (NotFound, StorageError):
        store_key, typed = None, os.environ.get("KHIVE_PASSPHRASE")
    if key := (store_key and known_key(source, store, store_key)) or remembered_key(source):
        return key, store_key
    if (given := os.environ.get(_BACKUP_PASSPHRASE)) is None:
        with suppress(WrongKey):
            if typed is not None:
                return find_key(source, typed), store_key
        given = ask(f"Passphrase for the backup {source.name}: ", _BACKUP_PASSPHRASE)
    return find_key(source, given), store_key


def _do_without_log(store: Path, as_json: bool) -> None:
    from khive_desktop.store.backups.contents import contents_of
    from khive_desktop.store.backups.lost_log import do_without_log

    key, _ = key_for(store)
    with terminal_progress() as progress:
        aside = do_without_log(store, key, progress)
    contents = contents_of(store, key)
    lines = [f"{store} is sound without its log: {contents}."]
    if contents.last_step:
        lines.append(f"Its last step is: {contents.last_step}")
    lines.append(f"What there was is kept as {aside}")
    show(as_json, {"path": str(store), "set_aside": str(aside)} | contents._asdict(), "\n".join(lines))


def restore(
    path: Annotated[Path | None, typer.Argument(help="The backup, or any store, to put in the store's place.")] = None,
    without_log: Annotated[
        bool, typer.Option("--without-log", help="Keep the store, and give up the changes in its lost -wal file.")
    ] = False,
    db: Db = None,
    config: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Replace the store with a backup. The present store is kept among the backups, so this can be taken back.

    A backup under another passphrase takes that from KHIVE_BACKUP_PASSPHRASE, or asks for it.
    """
    from khive_desktop.store.backups import restoring
    from khive_desktop.store.backups.contents import contents_of

    if bool(path) == without_log:
        raise typer.BadParameter("name a backup, or give --without-log", param_hint="PATH")
    with refusals(as_json):
        store, settings = _located(db, config)
        if settings.main.read_only:
            raise ReadOnly(f"the config file makes {store.name} read-only, so nothing was restored")
        if path is None:
            _do_without_log(store, as_json)
            return
        key, store_key = _keys_to_restore(store, path)
        with terminal_progress() as progress:
            aside = restoring.restore(store, path, key, store_key=store_key, progress=progress)
        contents = contents_of(store, store_key or key)
    lines = [f"Restored {store} from {path}: {contents}."]
    lines.append("It keeps its passphrase." if store_key else "It now opens with the backup's passphrase.")
    if aside:
        lines.append(f"To take this back, restore {aside}")
    value = {"path": str(store), "set_aside": aside and str(aside), "passphrase": "kept" if store_key else "backup"}
    show(as_json, value | contents._asdict(), "\n".join(lines))
