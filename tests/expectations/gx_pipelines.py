"""Scoring pipelines that the tests name by import path."""

import pandas as pd

NOT_A_FUNCTION = 3


def leaky(frame, labels):
    """Target encoding without folds."""
    return pd.Series(labels).groupby(frame["customer"].to_numpy()).transform("mean")


def honest(frame, labels):
    return frame["amount"]


def reads_an_unmapped_column(frame, labels):
    return frame["unmapped"]


def too_short(frame, labels):
    return labels[:3]


def crashes(frame, labels):
    raise ZeroDivisionError("the pipeline broke")
