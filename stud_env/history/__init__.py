"""What happened in a hand: the dealer's announcements, and hand histories in PHH."""
