"""Find a voice: who a clip is, and what sounds like it."""
