"""Drift: what a statement names, and whether the repository still has it."""
