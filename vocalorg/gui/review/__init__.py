"""The Review tab: the queue of questions, answered by keyboard."""
