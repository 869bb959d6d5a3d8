"""What git and its repositories hold."""
