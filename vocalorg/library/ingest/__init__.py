"""Scanning folders for files, and analysing the new ones on threads or on a Dask cluster."""
