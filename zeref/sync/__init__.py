"""Opening the memory for one command, and catching up before and after it."""
