"""Results as tables, cards and pages."""
