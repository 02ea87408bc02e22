"""What the machine concludes from voices: search results, suggested names and clusters."""
