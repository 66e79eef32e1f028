"""Agents that learn stud, and the tools that measure them."""
