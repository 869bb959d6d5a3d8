"""`add FOLDER` or `remove FOLDER`, for the user's PATH. NSIS would cut one that is over 1,024 characters."""

import os
import sys
import winreg

action, folder = sys.argv[1:]
with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
    try:
        path, kind = winreg.QueryValueEx(key, "Path")
    except FileNotFoundError:
        path, kind = "", winreg.REG_EXPAND_SZ
    entries = [entry for entry in path.split(";") if path and os.path.normcase(entry) != os.path.normcase(folder)]
    if action == "add":
        entries.append(folder)
    winreg.SetValueEx(key, "Path", 0, kind, ";".join(entries))
