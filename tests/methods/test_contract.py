"""Every estimator keeps scikit-learn's contract."""

from sklearn.utils.estimator_checks import parametrize_with_checks

from arrayaudit.methods.gsp import rivals
from arrayaudit.methods.gsp.search import GEPSelector, GSPSelector

ESTIMATORS = [
    GSPSelector(population_size=10, max_generations=3),
    GEPSelector(population_size=10, max_generations=3),
    *(getattr(rivals, name)().with_budget(10) for name in rivals.__all__),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
