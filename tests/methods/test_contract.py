"""Every estimator keeps scikit-learn's contract."""

from sklearn.utils.estimator_checks import parametrize_with_checks

from arrayaudit import EnsembleNetClassifier, MGANFBClassifier, PanelClassifier
from arrayaudit.methods.ensemble import views
from arrayaudit.methods.gsp import rivals
from arrayaudit.methods.gsp.search import GEPSelector, GSPSelector
from arrayaudit.methods.mgan_fb import rivals as mgan_rivals
from arrayaudit.methods.mgan_fb.bundling import FeatureBundler

ESTIMATORS = [
    PanelClassifier(),
    PanelClassifier(max_genes=None),
    EnsembleNetClassifier(n_resamples=3),
    views.RankSumGenes(n_genes=2),
    views.PrincipalComponents(n_components=2),
    views.MaskedClusterGenes(n_genes=2),
    views.RandomGenes(n_genes=2),
    views.JoinedViews(),
    FeatureBundler(),
    # The checks use many shapes, and the dense networks compile much sooner.
    MGANFBClassifier(encoder_decoder=False, max_rounds=2, last_rounds=1, learning_rate=0.01),
    # The checks' data have two features, for which the microarray defaults are too sparing.
    mgan_rivals.MuReliefSVM(share=1.0),
    mgan_rivals.NCFSSVM(share=1.0),
    mgan_rivals.WELM(),
    mgan_rivals.PNN(),
    mgan_rivals.DAGSVM(),
    mgan_rivals.BiGAN(learning_rate=1e-3, discriminator_rate=1e-2),
    mgan_rivals.EGBAD(learning_rate=1e-3, discriminator_rate=1e-2),
    mgan_rivals.MADGAN(),
    GSPSelector(population_size=10, max_generations=3),
    GEPSelector(population_size=10, max_generations=3),
    *(getattr(rivals, name)().with_budget(10) for name in rivals.__all__),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
