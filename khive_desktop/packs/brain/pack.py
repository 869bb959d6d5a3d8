from khive_desktop.packs.brain import bindings, lifecycle
from khive_desktop.runtime.pack import Pack


class BrainPack(Pack):
    name = "brain"
    requires = ("kg",)
    handlers = (
        lifecycle.list_profiles,
        lifecycle.show_profile,
        lifecycle.create_profile,
        lifecycle.activate,
        lifecycle.deactivate,
        lifecycle.archive,
        lifecycle.reset,
        bindings.bind,
        bindings.unbind,
        bindings.unbind_one,
        bindings.list_bindings,
        bindings.resolve,
        lifecycle.feedback,
    )
