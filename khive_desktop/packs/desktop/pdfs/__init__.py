"""PDFs: attaching and importing them, their highlights, and copies with those inside."""
