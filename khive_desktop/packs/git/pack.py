from khive_desktop.runtime.pack import Pack


class GitPack(Pack):
    name = "git"
    intentionally_verbless = True
