import sys

#: The variables that say where the program keeps its settings, data and state.
OWN_FOLDERS = (
    ("WIN_PD_OVERRIDE_LOCAL_APPDATA", "WIN_PD_OVERRIDE_APPDATA")
    if sys.platform == "win32"
    else ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
)
