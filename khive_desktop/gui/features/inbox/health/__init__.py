"""What the rules of validation find."""
