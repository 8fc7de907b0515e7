"""Where a driver writes its trials: a journal, and perhaps a database as well."""
