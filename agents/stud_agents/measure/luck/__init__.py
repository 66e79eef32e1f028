"""Taking the luck out of a match, by a value network that sees every card."""
