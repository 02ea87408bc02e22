"""Widgets that several views are built from."""
