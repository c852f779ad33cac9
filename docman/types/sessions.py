"""Values of this family."""
