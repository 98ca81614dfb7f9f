"""Passages from commits and conversations. They are derived, untracked and masked, and none is ever a claim."""
