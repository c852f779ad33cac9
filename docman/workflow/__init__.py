"""What docman does, as functions over a `Workspace`."""
