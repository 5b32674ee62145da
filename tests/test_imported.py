"""Text files of the original programs."""

import gzip

import numpy as np
import pytest
from helpers import actionwords, read_csv, write_study

from actionwords.errors import InputError
from actionwords.features.extractor import count
from actionwords.features.imported import StipText, TrajectoryText
from actionwords.video.clip import Clip


def test_the_authors_trajectory_text(shared):
    rows = TrajectoryText().extract(
        clip := Clip(shared / "reference/person01_boxing_d1_uncomp.first50.txt.gz")
    )
    theirs = np.load(shared / "reference/person01_boxing_d1_uncomp.idt.npz")
    assert clip.extent == (160, 120, 360)
    for name, column in rows.items():
        np.testing.assert_allclose(column, theirs[name][:50], atol=1e-3)


def test_stip_text_of_both_versions(shared, tmp_path):
    rows = StipText().extract(clip := Clip(shared / "reference/walk-complex.stip.txt.gz"))
    assert (count(rows), clip.extent) == (924, (160, 120, 104))
    assert [rows[name][0] for name in StipText.place] == [7, 70, 83, 4, 2]
    np.testing.assert_allclose([rows[name].sum(axis=1) for name in ("hog", "hof")], 18, atol=1e-3)
    table = np.loadtxt(clip.path)
    np.savetxt(
        tmp_path / "old.txt",
        table[:, [0, 5, 4, 6, 7, 8, 0, *range(9, 171)]],
        delimiter="\t",
        header="a\nb\nc",
    )
    np.testing.assert_equal(StipText().extract(Clip(tmp_path / "old.txt")), rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0\t" * 466, "466 columns"),
        ("0\t" * 436 + "\n" + "0\t" * 99, "number of columns"),
        ("0\t" * 435 + "nan", "NaN"),
        ("0\t" * 435 + "7", "between 0 and 1"),
        ("0\t" * 436 + "\n# next video", "several videos"),
    ],
    ids=lambda value: value[-12:],
)
def test_other_files_are_refused(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=f"a.txt cannot be read.*{message}"):
        TrajectoryText().extract(Clip(tmp_path / "a.txt"))


@pytest.mark.slow
def test_a_study_runs_on_text_files(tmp_path, rng):
    for i in range(12):
        (folder := tmp_path / "features" / "ab"[i % 2]).mkdir(parents=True, exist_ok=True)
        table = rng.random((40 * (i > 1), 436)) * np.where(np.arange(436) % 2 == i % 2, 1, 0.5)
        with gzip.GzipFile(folder / f"g{i // 4}_{i}.txt.gz", "w", mtime=0) as file:
            np.savetxt(file, table, "%.6f", "\t", "\t\n")
    datasets = {
        "old": {
            "format": "folders",
            "path": "features",
            "precomputed": "idt",
            "group_pattern": r"g\d",
            "shards": 1,
        }
    }
    write_study(
        tmp_path / "s.yaml",
        datasets=datasets,
        experiments={"e": {"descriptors": "hog", "pca": 1, "encoder": "vq", "words": 2}},
    )
    (tmp_path / "features/b/g0_1.txt.gz").rename(tmp_path / "features/b/g1_1.txt.gz")
    actionwords("run", "experiments", "--configfile=s.yaml", cwd=tmp_path)
    assert float(read_csv(tmp_path / "reports/s/experiments.csv")[0]["value"]) > 80
    assert len(read_csv(tmp_path / "reports/s/experiments_empty.csv")) == 2
    refused = actionwords("run", "peng_fig5", "--configfile=s.yaml", cwd=tmp_path, check=False)
    assert "old has only precomputed features" in refused.text
    assert "Traceback" not in refused.text
