"""How good an agent is: duplicate matches, intervals and exact responses."""
