"""The Inbox: proposals, duplicates and findings, to be decided."""
