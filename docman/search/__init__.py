"""Keyword search: Whoosh's query language, answered with BM25 from the store's term vectors."""
