"""The `gtd` pack."""
