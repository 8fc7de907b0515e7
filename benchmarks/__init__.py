"""One script for each published figure. Run them from the checkout: python -m benchmarks.NAME."""
