"""The versions of the method. A stored result is always recomputed by its own."""

from typing import Literal

Method = Literal[1]

FIRST_METHOD: Method = 1
"""The method of a record that names none."""
