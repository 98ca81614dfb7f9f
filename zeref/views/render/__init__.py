"""Each page of Markdown, rendered from the state."""
