from khive_desktop.runtime.pack import Pack


class WorkspacePack(Pack):
    name = "workspace"
    intentionally_verbless = True
