"""The engine: finding documents, sorting a group by review, and isolating a category in a session."""
