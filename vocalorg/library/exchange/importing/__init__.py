"""The import pipeline, and what the readers of all formats share: finding recordings, singers and times."""
