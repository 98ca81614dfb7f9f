"""Answering a harness's hooks."""
