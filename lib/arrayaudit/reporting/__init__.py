"""Tables, figures and verdicts."""

from arrayaudit.reporting.published import published, verdict
from arrayaudit.reporting.report import Report
from arrayaudit.reporting.theme import colours

__all__ = ["Report", "colours", "published", "verdict"]
