"""The commands, one family to a module. Each module has a `commands`, which `app.py` adds to `docman`."""
