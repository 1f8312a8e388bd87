"""Tables, figures, verdicts and the site."""

from arrayaudit.lazy import lazy_names

# Imported on first use, so that writing a table does not wait for the plotting libraries.
_HOMES = {
    "Evidence": "claims",
    "ahead": "claims",
    "published": "claims",
    "Report": "report",
    "colours": "theme",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(__name__, _HOMES)
