"""Readers of the conversations that harnesses keep. They only ever read those files."""
