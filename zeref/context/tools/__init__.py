"""The raw tools, which keep bulky output out of an agent's window."""
