"""The executive page, the full report and a model's index, as text. Nothing here touches a file."""

from .dossier import Dossier, SampleFile
from .pages import Report, render_index

__all__ = ["Dossier", "Report", "SampleFile", "render_index"]
