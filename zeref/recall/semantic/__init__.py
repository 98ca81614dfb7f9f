"""The `semantic` extra: finding claims by meaning."""
