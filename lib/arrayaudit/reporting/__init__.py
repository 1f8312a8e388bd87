"""Tables, figures, verdicts and the site."""

from arrayaudit.reporting.claims import Evidence, ahead, published
from arrayaudit.reporting.report import Report
from arrayaudit.reporting.theme import colours

__all__ = ["Evidence", "Report", "ahead", "colours", "published"]
