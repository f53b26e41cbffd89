"""Wording, queueing and delivering a model's alerts."""
