"""The Inbox's offers to turn tags and labels into own kinds and relations."""
