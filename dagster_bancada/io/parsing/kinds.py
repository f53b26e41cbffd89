"""The ways in which a column can be read."""

from typing import Literal

Kind = Literal["score", "amount", "weight", "outcome", "id", "date", "instant", "segment", "raw"]
