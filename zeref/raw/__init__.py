"""The searchable indexes over `raw/`, which the raw tools and the context engine keep."""
