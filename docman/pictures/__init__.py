"""Pictures of the pages of PDF files and images. They are drawn in worker processes, which may crash or hang."""
