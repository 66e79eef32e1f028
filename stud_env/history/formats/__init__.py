"""Text to a hand's fields and record, and a hand back to text."""
