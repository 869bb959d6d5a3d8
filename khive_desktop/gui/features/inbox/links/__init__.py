"""The Inbox's questions about links whose name several entities have."""
