"""Studies: their files, the driver and its workers, and the models that come out."""
