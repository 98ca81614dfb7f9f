"""What leaves the memory: handoffs, bundles and the report."""
