"""Layout and graph measures: arrays in, arrays out."""
