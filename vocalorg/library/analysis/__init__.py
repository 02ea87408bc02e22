"""From one file to its cached analysis and its parts, and people's decisions laid over those parts."""
