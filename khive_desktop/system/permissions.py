"""Who may open a file. Windows ignores a file's mode, and goes by a list that a new file takes from its folder."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import win32security

    from khive_desktop.system.windows_user import descriptor, os_errors, user_id

    _LIST = win32security.DACL_SECURITY_INFORMATION

    def keep_private(path: Path) -> None:
        ours = descriptor(f"D:P(A;OICI;FA;;;{user_id()})(A;OICI;FA;;;SY)")
        # A memory stick has no such lists, and a share may not let us change them.
        with suppress(OSError), os_errors():
            win32security.SetFileSecurity(str(path), _LIST, ours)

    def copy_permissions(source: Path, target: Path) -> None:
        with suppress(OSError), os_errors():
            win32security.SetFileSecurity(str(target), _LIST, win32security.GetFileSecurity(str(source), _LIST))

else:

    def keep_private(path: Path) -> None:
        """For its owner alone, and so is whatever a folder gets later."""
        # A memory stick has no modes.
        with suppress(PermissionError):
            path.chmod(0o700 if path.is_dir() else 0o600)

    def copy_permissions(source: Path, target: Path) -> None:
        """With the owner and the extended attributes."""
        wanted, made = source.stat(), target.stat()
        if (wanted.st_uid, wanted.st_gid) != (made.st_uid, made.st_gid):
            shutil.chown(target, wanted.st_uid, wanted.st_gid)
        shutil.copystat(source, target)
        os.utime(target)
