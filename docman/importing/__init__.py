"""Adding files: find them, read them in workers, and match what they hold to the documents."""
