"""What agents propose."""
