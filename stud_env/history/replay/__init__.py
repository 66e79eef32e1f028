"""Plays a record through the engine."""
