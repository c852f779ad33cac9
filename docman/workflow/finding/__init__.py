"""Finding documents: keyword search, similar documents, near-copies and topics."""
