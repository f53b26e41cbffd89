"""Simulated samples whose true AUROC is known."""
