"""The eight checks, one file for each question. `protocol.py` holds their order."""
