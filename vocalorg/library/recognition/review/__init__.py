"""The queue of questions by which a person finishes a collection, and what they can answer."""
