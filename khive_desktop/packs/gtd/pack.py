from khive_desktop.runtime.pack import Pack


class GtdPack(Pack):
    name = "gtd"
    intentionally_verbless = True
