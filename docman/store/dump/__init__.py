"""What people decided, as records that do not depend on the schema or on one collection's keys."""
