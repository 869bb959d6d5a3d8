"""When a merge is taken back, gives each entity what its own rows have given since."""
