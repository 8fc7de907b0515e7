"""Other libraries' optimizers, behind the same encoding, direction and resume handling."""
