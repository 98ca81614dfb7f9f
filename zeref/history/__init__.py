"""The history on disk: its files, the folders that hold them, and how they have changed."""
