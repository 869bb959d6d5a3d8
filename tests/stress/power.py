"""A kill leaves the system's cache intact, and a power cut does not. So the order of an act's calls is checked too."""

import os


def unsynced(calls):
    """What a power cut could take back, or leave half done, once these calls have been made."""
    dirty, faults = set(), []
    for _, name, paths in calls:
        if name in ("pwrite64", "sendfile") and not paths[0].endswith("-shm"):
            dirty.add(paths[0])
        elif name in ("fsync", "fdatasync"):
            dirty.discard(paths[0])
        elif name.startswith("rename"):
            source, target = paths[-2:]
            if source in dirty:
                faults.append(f"{source} took its name before it was on the disk")
            dirty.add(os.path.dirname(target))  # noqa: PTH120
        elif name.startswith("unlink") and paths:
            if paths[-1].endswith("-wal") and paths[-1].removesuffix("-wal") in dirty:
                faults.append(f"{paths[-1]} was removed before its pages were on the disk")
            dirty.discard(paths[-1])
    return faults + [f"{path} is not on the disk" for path in sorted(dirty)]
