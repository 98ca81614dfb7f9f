"""What a claim rests on, and whether that is still there."""
