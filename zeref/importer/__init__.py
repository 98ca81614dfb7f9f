"""Bringing in existing notes, and keeping their claims in step with them."""
