"""The health tab."""
