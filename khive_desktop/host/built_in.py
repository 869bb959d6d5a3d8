"""The packs that are shipped, in the order in which they load."""

from khive_desktop.packs.blob.pack import BlobPack
from khive_desktop.packs.brain.pack import BrainPack
from khive_desktop.packs.comm.pack import CommPack
from khive_desktop.packs.desktop.pack import DesktopPack
from khive_desktop.packs.git.pack import GitPack
from khive_desktop.packs.gtd.pack import GtdPack
from khive_desktop.packs.kg.pack import KgPack
from khive_desktop.packs.memory.pack import MemoryPack
from khive_desktop.packs.workspace.pack import WorkspacePack

BUILT_IN_PACKS = (KgPack, DesktopPack, MemoryPack, BrainPack, GtdPack, GitPack, WorkspacePack, BlobPack, CommPack)
