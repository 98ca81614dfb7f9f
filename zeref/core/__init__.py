"""What the facade composes: sessions that catch up, the write path, rulings, purges and checks."""
