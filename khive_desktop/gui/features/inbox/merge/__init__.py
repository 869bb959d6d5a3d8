"""Choosing how records merge, in a dialog or in the Inbox."""
