"""The context engine, which builds a window from a log for each turn."""
