"""The records, the snapshot, names, paths and progress: the values that every other layer uses."""
