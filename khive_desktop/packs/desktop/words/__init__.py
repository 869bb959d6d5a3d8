"""The user's own kinds and relations: defining, changing, merging and removing them."""
