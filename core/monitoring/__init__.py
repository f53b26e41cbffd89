"""The rules of monthly monitoring: windows, rounds, the reference, and what raises an alert."""
