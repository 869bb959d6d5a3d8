"""Qt Designer forms and the style sheet."""
