"""Writing each harness's settings, and finding faults in them."""
