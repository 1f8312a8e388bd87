import numpy as np
from scipy.stats import gmean
from sklearn.feature_selection import RFE
from sklearn.svm import SVC

from arrayaudit import PanelClassifier
from arrayaudit.methods.baselines import linear_svm, prepared, svm_rfe


def test_panel_against_svm_rfe(gems, made_up, timed, show):
    studies = {name: (data.X.to_numpy(), data.y) for name, data in gems.items()}
    shapes = [(30, 400), (100, 20_000), (400, 25_000)]
    studies |= {f"{n} x {p:,}": tuple(part.to_numpy() for part in made_up(n, p)) for n, p in shapes}
    models = {
        "Panel": PanelClassifier(),
        "SVM-RFE": svm_rfe(20),
        "ten-step RFE": prepared(
            RFE(SVC(kernel="linear"), n_features_to_select=20, step=0.1), linear_svm()
        ),
        "Panel, all genes": PanelClassifier(max_genes=None),
        "linear SVM": prepared(linear_svm()),
    }
    rows = {
        name: {
            key: np.median([timed(model.fit, *study)[0] for _ in range(3)]).round(3)
            for key, model in models.items()
        }
        for name, study in studies.items()
    }
    table = show("Seconds to fit", rows)
    ratios = table[["SVM-RFE", "ten-step RFE"]].div(table["Panel"], axis=0).loc[list(gems)]
    print(f"Times as fast, as geometric means:\n{ratios.apply(gmean).round(1)}")
    assert ratios.apply(gmean).min() >= 2
