"""The host project: where its memory is, its settings, its git repository and its files."""
