"""Decision trees: growing them, finding the smallest, and drawing them."""
