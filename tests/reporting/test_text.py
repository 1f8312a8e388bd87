import csv
import io

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html

from arrayaudit.reporting.text import to_csv, to_latex, to_markdown

NAMES = [
    "<img src=x>",
    "a|b",
    "*x*",
    "_y_",
    "[a](b)",
    "$x$",
    "`c`",
    "a\\",
    "&lt;",
    "~~s~~",
    "a://b.c",
]


@pytest.mark.parametrize("name", [*NAMES, "9_Tumors"])
def test_a_name_in_a_table_reads_as_itself_in_html(name):
    page = BeautifulSoup(markdown2html(to_markdown(pd.DataFrame({name: [name]}), 1)), "html.parser")
    cells = page.find_all(["th", "td"])
    assert [(cell.get_text(), cell.find()) for cell in cells] == [(name, None)] * 2


def test_a_formula_stays_text_in_a_spreadsheet_and_a_number_stays_a_number():
    table = pd.DataFrame({"=h": ["=1+1", "+x", "-x", "@x", " =x", "x=1"], "n": -1.5})
    rows = list(csv.reader(io.StringIO(to_csv(table).decode())))
    assert [row[0] for row in rows] == ["'=h", "'=1+1", "'+x", "'-x", "'@x", "' =x", "x=1"]
    assert rows[1][1] == "-1.5"


def test_latex_is_escaped():
    text = to_latex(pd.DataFrame({"set (%)": ["9_Tumors & co"], "n": [1.26]}), 1)
    assert r"set (\%)" in text
    assert r"9\_Tumors \& co & 1.3 \\" in " ".join(text.split())
