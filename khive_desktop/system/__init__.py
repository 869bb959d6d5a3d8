"""One module for each thing that systems do differently. macOS would take the branches of Unix, and is not tested."""
