from khive_desktop.runtime.pack import Pack


class CommPack(Pack):
    name = "comm"
    intentionally_verbless = True
