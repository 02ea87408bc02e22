"""The Singers tab."""
