"""The summarizers, their training and their decoding."""
