"""What the desktop adds to khive: free links, history, import and export, and the verbs behind its window."""
