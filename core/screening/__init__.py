"""Faults of an export that no column declares, found from the values alone."""
