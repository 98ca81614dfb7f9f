"""The log of what harnesses ran, and the patterns in it."""
