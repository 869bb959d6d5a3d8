"""The history tab and the trash."""
