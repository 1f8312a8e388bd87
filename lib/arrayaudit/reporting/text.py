"""Write names so that they stay text: in Markdown, in a spreadsheet and in LaTeX."""

import re

import pandas as pd

# An underscore inside a word, as in 9_Tumors, is no emphasis.
MARKUP = re.compile(r"[\\`*\[\]<>&|$~@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def plain(text: object) -> str:
    """For Markdown: as it reads, with no markup, HTML, links or mathematics."""
    return MARKUP.sub(lambda match: f"&#{ord(match[0])};", " ".join(str(text).split()))


def to_csv(table: pd.DataFrame, digits: int = 6) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def cell(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value

    safe = table.map(cell).rename(columns=cell)
    return safe.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n").encode()


def to_markdown(table: pd.DataFrame, digits: int) -> str:
    return _tabulated(_as_text(table, digits).map(plain).rename(columns=plain), table, "pipe")


def to_latex(table: pd.DataFrame, digits: int) -> str:
    """A ``tabular`` that needs the booktabs package."""
    return _tabulated(_as_text(table, digits), table, "latex_booktabs")


def _as_text(table: pd.DataFrame, digits: int) -> pd.DataFrame:
    def cell(value: object) -> str:
        if pd.isna(value):
            return ""
        return f"{value:.{digits}f}" if isinstance(value, float) else str(value)

    return table.map(cell)


def _tabulated(text: pd.DataFrame, table: pd.DataFrame, form: str) -> str:
    sides = ["right" if pd.api.types.is_numeric_dtype(kind) else "left" for kind in table.dtypes]
    aligned = {"colalign": sides, "disable_numparse": True} if len(table) else {}
    return text.to_markdown(index=False, tablefmt=form, **aligned)
