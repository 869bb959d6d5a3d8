from khive_desktop.runtime.pack import Pack


class BrainPack(Pack):
    name = "brain"
    intentionally_verbless = True
