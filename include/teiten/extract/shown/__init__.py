"""What a page shows of its own product: the one notion that `auto` and the types `price` and `stock` share."""
