"""One module for each file format, which holds both its reader and its writer."""
