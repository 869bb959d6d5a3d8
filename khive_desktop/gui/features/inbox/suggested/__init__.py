"""Suggested links and citations: in the Inbox, beside a page, in the inspector and on the map."""
