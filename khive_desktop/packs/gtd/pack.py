from khive_desktop.model.ontology import EndpointRule
from khive_desktop.packs.gtd import moving, reading, verbs
from khive_desktop.packs.gtd.dependencies import DEPENDS_ON
from khive_desktop.packs.gtd.hook import TaskHook
from khive_desktop.packs.gtd.task import TASK
from khive_desktop.runtime.pack import Pack


class GtdPack(Pack):
    name = "gtd"
    requires = ("kg",)
    note_kinds = (TASK,)
    endpoint_rules = (EndpointRule(DEPENDS_ON, f"note:{TASK}", f"note:{TASK}"),)
    kind_hooks = {TASK: TaskHook()}  # noqa: RUF012
    handlers = (verbs.assign, verbs.next_up, verbs.tasks, moving.transition, moving.complete)
    schema = (*moving.AUDIT_TABLE, *reading.INDEXES)
