"""The registry: pack loading, the gate, dispatch, hooks and audit."""
