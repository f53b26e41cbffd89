"""The executive page, the full report and a model's index, as text. Nothing here touches a file."""

from .dossier import Dossier
from .pages import key_charts, render_index, render_reports

__all__ = ["Dossier", "key_charts", "render_index", "render_reports"]
