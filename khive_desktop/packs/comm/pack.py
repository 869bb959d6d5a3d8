from khive_desktop.packs.comm import messages
from khive_desktop.runtime.pack import Pack


class CommPack(Pack):
    name = "comm"
    requires = ("kg",)
    note_kinds = (messages.MESSAGE,)
    handlers = (messages.send, messages.delivered)
    schema = messages.SCHEMA
