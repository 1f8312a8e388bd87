"""One look for every figure, in colours that colour-blind readers can tell apart."""

from collections.abc import Iterable
from itertools import cycle

import seaborn as sns

# Okabe and Ito's palette, then some of Paul Tol's.
BLUE, RED, GREEN, ORANGE, PINK, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
INDIGO, WINE, OLIVE, SAND, GREY, BLACK = (
    "#332288",
    "#882255",
    "#999933",
    "#DDCC77",
    "#999999",
    "#222222",
)
TEAL = "#44AA99"
PALETTE = [BLUE, RED, GREEN, ORANGE, PINK, SKY, INDIGO, WINE, OLIVE, SAND, GREY, BLACK, TEAL]

FIXED = {
    "published": BLACK,
    "as published": RED,
    "leak-free": BLUE,
    "GSP": BLUE,
    "GEP": RED,
    "PSO": GREEN,
    "GA": ORANGE,
    "IBPSO": PINK,
    "IG-GA": SKY,
    "IG-ISSO": INDIGO,
    "EPSO": OLIVE,
    "mABC": WINE,
    "SVM": BLACK,
    "random search": GREY,
    "ensemble": GREEN,
    "bagged trees": ORANGE,
    "best other method": GREY,
    "MGAN-FB": INDIGO,
    "MGAN-FB (BP)": SKY,
    "µ-Relief + SVM": GREEN,
    "NCFS + SVM": OLIVE,
    "WELM": ORANGE,
    "PNN": GREY,
    "DAGSVM": BLACK,
    "BiGAN": RED,
    "EGBAD": PINK,
    "MAD-GAN": WINE,
    "Panel": RED,
    "Panel, all genes": WINE,
    "linear SVM": BLACK,
    "ridge": GREY,
    "elastic net": OLIVE,
    "shrunken centroids": SAND,
    "random forest": ORANGE,
    "F-test + SVM": SKY,
    "SVM-RFE": PINK,
}


def apply_theme() -> None:
    rc = {"figure.constrained_layout.use": True, "figure.dpi": 100, "pdf.fonttype": 42}
    sns.set_theme("notebook", "whitegrid", PALETTE, font_scale=0.9, rc=rc | {"grid.color": "0.92"})


def colours(names: Iterable[str]) -> dict[str, str]:
    """A method or protocol always has the same colour; other names get the colours left over."""
    wanted = list(dict.fromkeys(names))
    taken = {FIXED[name] for name in wanted if name in FIXED}
    spare = cycle([colour for colour in PALETTE if colour not in taken] or PALETTE)
    return {name: FIXED.get(name) or next(spare) for name in wanted}
