"""Config files for tests, and a way to see that a folder was left alone."""

import platformdirs


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def beside(store, text):
    return write(store.parent / ".khive" / "config.toml", text)


def users_own(text):
    return write(platformdirs.user_config_path("khive-desktop") / "config.toml", text)


def state_of(folder):
    """The folder's own time shows even a file that was made and removed again."""
    return {path.name: (path.stat().st_size, path.stat().st_mtime_ns) for path in (folder, *folder.iterdir())}
