"""What people decided, what they were asked, and which of their answers count as evidence."""
