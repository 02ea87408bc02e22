"""The Library tab: every file, with filters, sorting and search."""
