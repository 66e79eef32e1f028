"""Recipes, runs, the one training loop, trained responses and sweeps."""
