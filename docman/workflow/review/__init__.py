"""Sort a group: fit its labels, predict, ask, file what the evidence allows, and explain."""
