from khive_desktop.runtime.pack import Pack


class BlobPack(Pack):
    name = "blob"
    intentionally_verbless = True
