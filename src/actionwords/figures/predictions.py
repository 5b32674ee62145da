"""predictions.csv: what each experiment said of each test video."""

import pandas as pd

from actionwords.figures.results import Results
from actionwords.figures.text import as_csv

COLUMNS = ["dataset", "experiment", "seed", "split", "path", "truth", "label", "score"]


def predictions(results: Results) -> str:
    """A row for each test video of each split or fold, and each seed. `|` joins labels."""
    rows = []
    for data in results.data:
        manifest = data.manifest
        fold_of = {i: number for number, fold in enumerate(manifest.folds) for i in fold.test}
        for name, cell in data.cells.items():
            boundary = 0.5 if data.recipes[name]["fusion"] == "score" else 0
            for seed, by_split in zip(results.seeds, cell.scores, strict=True):
                for split, (scores, test) in enumerate(
                    zip(by_split, manifest.splits, strict=False)
                ):
                    for i, row in zip(test, scores, strict=True):
                        video, number = (
                            manifest.videos[i],
                            fold_of[i] if manifest.cross_validated else split,
                        )
                        count = (row > boundary).sum() if manifest.multi_label else 1
                        labels = [
                            manifest.classes[j] for j in (-row).argsort(kind="stable")[:count]
                        ]
                        about = [
                            data.title,
                            name,
                            seed,
                            number + 1,
                            video.id,
                            "|".join(video.labels),
                        ]
                        rows.append([*about, "|".join(labels), row.max()])
    return as_csv(pd.DataFrame(rows, columns=COLUMNS), 4)
