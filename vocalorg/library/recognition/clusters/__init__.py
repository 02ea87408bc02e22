"""Dividing parts into clusters, summarising them, and deciding about whole clusters."""
