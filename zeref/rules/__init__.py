"""Enforced rules: what a change adds, and whether that breaks one. Rules arrive by git, so they are untrusted."""
