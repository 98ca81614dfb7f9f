"""Memory in and out: handoffs, importers, exports and the report."""
