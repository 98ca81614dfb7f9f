"""Markdown out; ticks and hand edits in."""
