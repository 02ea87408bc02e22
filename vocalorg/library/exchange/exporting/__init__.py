"""What the writers of all formats share: which passages to write, and the rules on where and how."""
