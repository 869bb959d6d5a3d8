"""The proposals tab."""
