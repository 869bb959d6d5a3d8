"""The `memory` pack."""
