"""What a study's probabilities are worth: python benchmarks/confidence.py STUDY.yaml [DATASET].

Run it in the working directory. It prints each experiment's expected calibration error on the test
videos, as a mean over the seeds. With a data set, it also leaves five seeded classes out of the
classifier's training, and prints how well the top probability tells their test videos from the
others': the area under the ROC curve. The vocabulary has still seen those classes, without labels.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from actionwords.classify.fusion import fuse_grams
from actionwords.classify.training import fit
from actionwords.evaluation.metrics import calibration_error
from actionwords.plan.plan import Plan
from actionwords.plan.schedule import Schedule
from actionwords.stages.pool import read_vectors
from actionwords.study.config import read_study
from actionwords.study.files import read_file

UNKNOWN = 5


def gram(kernel):
    schedule = Schedule()
    for pool in kernel.inputs:
        for part in pool.inputs:
            part.path = schedule.finished(part)
    channels = (read_vectors(pool.settings)[0] for pool in kernel.inputs)
    return fuse_grams((x @ x.T for x in channels), kernel.settings.order)


def unknown_classes(manifest, classify):
    """For each fold: the area, and the shares of known and unknown videos that reach 0.5."""
    known = np.sort(np.random.default_rng(0).permutation(len(manifest.classes))[UNKNOWN:])
    truth, rows = manifest.truth[:, known], manifest.rows
    for served in classify.folds:
        grams = list(map(gram, served.kernels))
        for fold in (manifest.folds[i] for i in served.folds):
            train = [i for i in fold.train if truth[i].any()]
            among = [each[np.ix_(rows[train], rows[train])] for each in grams]
            trained = fit(among, truth[train], manifest.units[train], False, classify.method)
            answers = trained.answers(
                [each[np.ix_(rows[fold.test], rows[train])] for each in grams]
            )
            top, familiar = answers["probabilities"].max(axis=1), truth[fold.test].any(axis=1)
            yield (
                roc_auc_score(familiar, top),
                *(np.mean(top[familiar == side] >= 0.5) for side in (1, 0)),
            )


def main(file, dataset=None):
    study = read_study(read_file(file), [file])
    table = pd.read_csv(f"reports/{study.name}/predictions.csv")
    errors = table.groupby(["dataset", "experiment", "seed"], sort=False).apply(
        lambda rows: calibration_error(
            rows.probability.to_numpy(), (rows.truth == rows.label).to_numpy()
        )
    )
    print(errors.groupby(["dataset", "experiment"], sort=False).mean().round(3).to_string())
    plan = Plan(study)
    for scored in (
        each for each in plan.final("experiments").settings.datasets if each.name == dataset
    ):
        for cell, seeds in zip(scored.cells, scored.scores, strict=True):
            found = list(unknown_classes(plan.checked(dataset).manifest, seeds[0].settings))
            area, kept, passed = np.mean(found, axis=0)
            print(f"{cell}: area {area:.2f}; reach 0.5: {kept:.0%} known, {passed:.0%} unknown")


if __name__ == "__main__":
    main(*sys.argv[1:])
