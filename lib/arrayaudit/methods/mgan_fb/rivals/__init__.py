"""The classifiers that MGAN-FB was compared with. docs/mgan_fb.md says how far each is known."""

from arrayaudit.methods.mgan_fb.rivals.classic import DAGSVM, PNN, WELM
from arrayaudit.methods.mgan_fb.rivals.neighbour_weights import NCFSSVM, MuReliefSVM
from arrayaudit.methods.mgan_fb.rivals.one_vs_all import EGBAD, MADGAN, BiGAN
from arrayaudit.methods.mgan_fb.scaled import ScaledClassifier

__all__ = [
    "DAGSVM",
    "EGBAD",
    "MADGAN",
    "NCFSSVM",
    "PNN",
    "WELM",
    "BiGAN",
    "MuReliefSVM",
    "paper_rivals",
]


def paper_rivals() -> dict[str, ScaledClassifier]:
    return {
        "µ-Relief + SVM": MuReliefSVM(),
        "NCFS + SVM": NCFSSVM(),
        "WELM": WELM(),
        "PNN": PNN(),
        "DAGSVM": DAGSVM(),
        "BiGAN": BiGAN(),
        "EGBAD": EGBAD(),
        "MAD-GAN": MADGAN(),
    }
