"""What comes in and goes out: files, watched folders and repositories."""
