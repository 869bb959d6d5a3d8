"""Managing the user's own kinds and relations."""
