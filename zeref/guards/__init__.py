"""One module per guard, and the gate that orders them. A guard is a function of values."""
