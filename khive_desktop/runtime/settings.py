"""What the config file tells the packs."""

from dataclasses import dataclass
from datetime import tzinfo

from khive_desktop.model.attachments import MAX_BLOB_BYTES

MAIN = "main"
#: The largest blob must fit.
MIN_HYDRATION_BYTES = MAX_BLOB_BYTES


@dataclass(frozen=True)
class RuntimeSettings:
    #: For reading a date that has no time. None is the system's zone, as `datetime.astimezone` takes it.
    timezone: tzinfo | None = None
    #: The profile for recall and feedback, ahead of any binding.
    brain_profile: str | None = None
    blob_hydration_bytes: int = 256 * 2**20
    #: A blob is refused if it would leave less than this free on the store's disk.
    blob_floor_bytes: int = 2**30
