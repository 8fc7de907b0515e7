"""Examples: reading, storing and tokenizing them."""
