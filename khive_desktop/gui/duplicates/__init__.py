"""The duplicates tab."""
