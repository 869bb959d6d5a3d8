"""Going back: steps and their undoing, the trash, and erasing for good."""
