"""The Review tab: suggestions, answered by keyboard."""
