"""The Policy protocol, the scripted opponents, and equity."""
