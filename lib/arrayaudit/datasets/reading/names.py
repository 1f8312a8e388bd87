"""Mend the names of genes and of classes."""

import calendar
import datetime
import re
from collections import Counter
from unicodedata import normalize

from arrayaudit.datasets.reading.numbers import to_number
from arrayaudit.errors import listed

UNNAMED = "gene#"
NO_LABEL = {"", "NA", "<NA>", "NaN", "nan", "#N/A", "?"}
# A spreadsheet reads the symbol of such a family, with its number, as a day of that month.
FAMILIES = {2: "FEB", 3: "MARCH", 4: "APR", 9: "SEPT", 10: "OCT", 11: "NOV", 12: "DEC"}
MONTHS = {name: month for month in FAMILIES for name in [calendar.month_abbr[month].lower()]}
MONTHS |= {"mrz": 3, "mär": 3, "sept": 9, "okt": 10, "dez": 12}
DATES = [
    re.compile(r"(?P<day>\d\d?)[-. ]+(?P<month>[^\W\d]{3,4})(-\d{2,4})?"),
    re.compile(r"(?P<month>Sep|Mar|Dec)-(?P<day>\d\d)"),
    re.compile(r"20\d\d-(?P<month>\d\d)-(?P<day>\d\d)( 00:00:00)?"),
    re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.20\d\d"),
]
EXCEL_EPOCH, SERIALS = datetime.date(1899, 12, 30), range(36526, 55000)


def gene_names(names: list[str] | None, count: int) -> tuple[list[str], list[str]]:
    """Distinct names, and notes on what was changed."""
    given, notes = names or [""] * count, []
    has_symbols = sum(not name.isdecimal() for name in given) > 0.9 * count
    mended = {
        name: new
        for name in given
        if name[:1] < ":" or "-" in name
        if (new := _undated(name, has_symbols))
    }
    if mended:
        changes = listed(dict.fromkeys(f"{old} as {new}" for old, new in mended.items()), 30)
        notes.append(f"Gene names that had become dates were read: {changes}.")
    if {"1-Mar", "2-Mar"} & set(mended.values()):
        notes.append(
            "1-Mar and 2-Mar may be MARCH1 and MARCH2, or MARC1 and MARC2, so they stay dates."
        )
    uses: Counter[str] = Counter()
    distinct: dict[str, None] = {}
    for place, name in enumerate((mended.get(name, name) for name in given), start=1):
        uses[name] += 1
        unique = f"{name}#{uses[name]}" if uses[name] > 1 else name
        unique = unique if name else f"{UNNAMED}{place}"
        while unique in distinct:
            unique += "#"
        distinct[unique] = None
    if repeated := [name for name, used in uses.items() if name and used > 1]:
        notes.append(
            f"Repeated gene names are all kept, the second as NAME#2 and so on: {listed(repeated)}."
        )
    if uses[""]:
        notes.append(f"{uses['']:,} genes have no name, and go by their place as {UNNAMED}N.")
    return list(distinct), notes


def _undated(name: str, has_symbols: bool) -> str | None:
    if has_symbols and name.isdecimal() and len(name) == 5 and int(name) in SERIALS:
        name = str(EXCEL_EPOCH + datetime.timedelta(int(name)))
    date = next(filter(None, (pattern.fullmatch(name) for pattern in DATES)), None)
    if not date:
        return None
    month = int(date["month"]) if date["month"].isdecimal() else MONTHS.get(date["month"].lower())
    day = int(date["day"])
    if month not in FAMILIES or not 0 < day <= 15:
        return None
    special = {(3, 1): "1-Mar", (3, 2): "2-Mar", (9, 15): "SEP15"}
    return special.get((month, day), f"{FAMILIES[month]}{day}")


def class_names(labels: list[str]) -> tuple[list[str | None], list[str]]:
    """None where there is no label. Spellings of one class become its most common one."""

    def meaning(label: str) -> object:
        if re.fullmatch(r"-?\d+([.,]0+)?", label):
            return to_number(label.replace(",", "."), ".")
        # Short names may differ by case alone, as the genotypes AA and Aa do.
        return (
            " ".join(normalize("NFKC", label).split()).casefold().rstrip(".")
            if len(label) > 2
            else label
        )

    usual: dict[object, str] = {}
    for label, _ in Counter(labels).most_common():
        usual.setdefault(meaning(label), label)
    merged = [
        f"{one} as {usual[meaning(one)]}"
        for one in dict.fromkeys(labels)
        if usual[meaning(one)] != one
    ]
    names = [None if label in NO_LABEL else usual[meaning(label)] for label in labels]
    return names, [f"Other spellings of a class were read: {listed(merged)}."] * bool(merged)
