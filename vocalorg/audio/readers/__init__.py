"""The parsers of containers and streams, which turn a file into chunks of samples."""
