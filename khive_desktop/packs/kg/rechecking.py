"""Has the rules judge a restore before its step ends."""

from khive_desktop.runtime.runtime import Runtime
from khive_desktop.store.transaction import Transaction


def recheck_step(tx: Transaction, runtime: Runtime) -> None:
    tx.check_rules()
