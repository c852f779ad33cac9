"""Search, sort and review a collection of documents with few labels."""
