"""Asking an agent about one spot, or about the decisions in hands that were played."""
