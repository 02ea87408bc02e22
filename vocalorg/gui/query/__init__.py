"""The query panel, which says who sings in a clip and which recordings sound like it."""
