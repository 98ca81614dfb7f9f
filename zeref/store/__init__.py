"""The history files, the SQLite state that is folded from them, and the lock."""
