"""What this process asks of the system for itself."""

import sys
from typing import Any

_NO_ERROR_REPORTS = 0x0002


def forbid_core_dumps() -> None:
    """One would put the key and the unlocked text on the disk. Child processes inherit this."""
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetErrorMode(ctypes.windll.kernel32.GetErrorMode() | _NO_ERROR_REPORTS)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def limit_memory(most_bytes: int) -> None:
    if sys.platform == "win32":
        import win32api
        import win32job

        # The job lasts for as long as a process is in it.
        job: Any = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value]
        limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
        limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_PROCESS_MEMORY
        limits["ProcessMemoryLimit"] = most_bytes
        win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
        win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())
    elif sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes if hard < 0 else min(hard, most_bytes), hard))
