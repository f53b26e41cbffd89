"""Links from the Dagster UI to a model's reports."""

import dagster as dg

from ..pipeline.model import Model


def link(model: Model, page: str) -> dg.MetadataValue[str]:
    """A web page may not link to a local file, so such a path is given to copy."""
    if model.settings.report_url:
        return dg.MetadataValue.url(model.report_link(page))
    return dg.MetadataValue.path(model.report_link(page))
