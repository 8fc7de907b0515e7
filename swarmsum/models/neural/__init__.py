"""What the neural summarizers share: one training loop, one copy head, one beam search."""
