"""Reads that describe the memory: its status, its faults, and what changed in it."""
