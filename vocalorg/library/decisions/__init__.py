"""Everything that a person says: names, singers and corrections, their history, and forgetting."""
