"""The events of the history."""

FORMAT = 1
