"""The HTTP API, whose JSON has the field names of the Python API."""
