"""Every change to the memory. `writer.py` alone appends events."""
