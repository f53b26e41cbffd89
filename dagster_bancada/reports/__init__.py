"""A month's pages, a model's dashboard and a committee's pack, as text.

A page only shows what the timeline or the result says. It decides nothing, and touches no file.
"""

from .dashboard import Subject, render_index, render_pack
from .dossier import Dossier, SampleFile
from .pages import Report

__all__ = ["Dossier", "Report", "SampleFile", "Subject", "render_index", "render_pack"]
