"""Every estimator keeps scikit-learn's contract."""

from sklearn.utils.estimator_checks import parametrize_with_checks

from arrayaudit import EnsembleNetClassifier
from arrayaudit.methods.ensemble import views
from arrayaudit.methods.gsp import rivals
from arrayaudit.methods.gsp.search import GEPSelector, GSPSelector

ESTIMATORS = [
    EnsembleNetClassifier(n_resamples=3),
    views.RankSumGenes(n_genes=2),
    views.PrincipalComponents(n_components=2),
    views.MaskedClusterGenes(n_genes=2),
    views.RandomGenes(n_genes=2),
    views.JoinedViews(),
    GSPSelector(population_size=10, max_generations=3),
    GEPSelector(population_size=10, max_generations=3),
    *(getattr(rivals, name)().with_budget(10) for name in rivals.__all__),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
