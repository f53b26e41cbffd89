"""The figures that are computed from a sample, such as the AUROC."""
