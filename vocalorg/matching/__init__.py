"""Arrays to answers: clusters, rankings, copies, and the parts of a long recording."""
