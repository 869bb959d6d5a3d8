"""One folder a feature. They meet through commands, the selection and the shell, and never import each other."""
