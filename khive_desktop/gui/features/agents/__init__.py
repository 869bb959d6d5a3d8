"""What agents ask, remember and say."""
