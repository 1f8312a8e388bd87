import psutil
from sklearn.model_selection import RepeatedStratifiedKFold

from arrayaudit import MGANFBClassifier
from arrayaudit.methods.mgan_fb.training import trainer

FOLDS, AFRESH_FOLDS = 30, 2


def test_mgan_fb_against_a_fresh_model_per_fold(real, timed, show):
    rows = {}
    for name in ["SRBCT", "11_Tumors"]:
        dataset = real(name)
        X, y = dataset.X.to_numpy(), dataset.y.to_numpy(dtype=str)
        splitter = RepeatedStratifiedKFold(n_splits=3, n_repeats=FOLDS // 3, random_state=0)
        folds, seconds, memory = list(splitter.split(X, y)), [], []

        def fold(train, test, X=X, y=y):
            return MGANFBClassifier(random_state=0).fit(X[train], y[train]).predict(X[test])

        afresh = 0
        for split in folds[:AFRESH_FOLDS]:  # each costs the same, so a few stand for all
            trainer.cache_clear()
            afresh += timed(fold, *split)[0] / AFRESH_FOLDS
        trainer.cache_clear()
        for split in folds:
            seconds.append(timed(fold, *split)[0])
            memory.append(psutil.Process().memory_info().rss / 1e6)
        rows[name] = {
            "afresh, s per fold": round(afresh, 1),
            "ours, s per fold": round(sum(seconds) / FOLDS, 2),
            "ratio": round(afresh * FOLDS / sum(seconds), 1),
            "after the first, s": round(sum(seconds[1:]) / (FOLDS - 1), 2),
            "MB gained after fold 10": round(max(memory[10:]) - max(memory[:10])),
        }
    table = show(f"3-fold x {FOLDS // 3}, our one trace included", rows)
    assert table["ratio"].min() >= 4
    assert table["MB gained after fold 10"].max() < 100
