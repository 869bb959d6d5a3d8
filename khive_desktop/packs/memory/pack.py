from khive_desktop.runtime.pack import Pack


class MemoryPack(Pack):
    name = "memory"
    intentionally_verbless = True
