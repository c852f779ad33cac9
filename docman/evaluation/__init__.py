"""Compare methods on a collection's own documents, without changing it."""
