"""Finding claims: the index, ranking and packing."""
