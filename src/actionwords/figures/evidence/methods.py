"""The methods paragraph, which a user can paste into a paper, and its references."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from actionwords.datasets.fingerprint import fingerprint
from actionwords.evaluation.bootstrap import RESAMPLES
from actionwords.figures.evidence.agreement import DETECTOR, SECOND_CODER
from actionwords.figures.evidence.evidence import Evidence
from actionwords.figures.evidence.references import cite, cited_in
from actionwords.support.wording import counted

#: The libraries' published names, where their modules are called otherwise.
LIBRARIES = {"av": "PyAV", "cv2": "OpenCV", "sklearn": "scikit-learn"}


def methods_text(
    evidence: Evidence, pipeline: str, training: str, versions: Mapping[str, str]
) -> str:
    """Write one experiment's methods paragraph, followed by its references, as plain text.

    Args:
        pipeline: the sentences on the features and the classifier, from `describe_pipeline`.
        training: the sentences on what the model was trained on, and how it was kept from the test.
        versions: the version of actionwords and of each library, by name.
    """
    task = "detected" if evidence.manifest.recordings else "classified"
    others = [f"{LIBRARIES.get(name, name)} {version}" for name, version in versions.items()]
    others = [entry for entry in others if not entry.startswith("actionwords ")]
    paragraph = " ".join(
        [
            f"Actions were {task} with actionwords {versions['actionwords']}.",
            *_data(evidence),
            pipeline,
            *_chosen(evidence.data.cells[evidence.cell].chosen),
            training,
            *_statistics(evidence),
            f"The software was {', '.join(others)}.",
        ]
    )
    return "\n\n".join([paragraph, "References", "\n".join(cited_in(paragraph))]) + "\n"


def held_out_testing(evidence: Evidence, seeds: Sequence[int]) -> str:
    """Say how the workflow divided an experiment's videos into training and test videos."""
    rerank = evidence.data.recipes[evidence.cell]["rerank"]
    reranked = f"Test scores were then re-ranked by the method '{rerank}'"
    reranked += f" {cite('lan')}. " if rerank != "z-score" else ". "
    return (
        reranked * (rerank != "none")
        + f"Scores come from held-out videos ({evidence.manifest.protocol}), with the random "
        + f"seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds))}."
    )


def _data(evidence: Evidence) -> Iterator[str]:
    """Yield the sentences that describe the labelled videos."""
    manifest = evidence.manifest
    videos, classes = manifest.videos, manifest.classes
    noun = "recording" if manifest.recordings else "clip"
    size = counted(len({(video.place, video.first) for video in videos}), noun)
    if manifest.recordings:
        size += (
            f" ({sum(np.diff(v.span or (0, v.seconds)).item() for v in videos) / 60:,.1f} minutes)"
        )
    if all(video.subject for video in videos):
        size += f" of {counted(len({video.subject for video in videos}), 'subject')}"
    yield (
        f"The data were {size}, labelled for {counted(len(classes), 'class', 'classes')} "
        f"(data fingerprint {fingerprint(videos)})."
    )
    yield from (f"Note on the data: {caveat}." for caveat in manifest.caveats)
    if evidence.partial_caveat:
        yield (
            "Only reviewed time was used. [State how that time was chosen. If a model chose it or "
            "proposed its labels, the scores are not an unbiased test.]"
        )


def _chosen(chosen: Sequence[Sequence[Mapping[str, str]]]) -> Iterator[str]:
    """Yield a sentence on the settings that training chose, given them for each seed and fold."""
    folds = [fold for by_fold in chosen for fold in by_fold]
    values = defaultdict[str, Counter[str]](Counter)
    for fold in folds:
        for setting, value in fold.items():
            values[setting][value.rstrip(".")] += 1
    parts = []
    for setting, counts in values.items():
        [(value, count)] = counts.most_common(1)
        parts.append(
            f"{setting}: {value}" + f" in {count} of {len(folds)} folds" * (count < len(folds))
        )
    if parts:
        yield f"Further settings were fixed on the training videos alone [{'; '.join(parts)}]."


def _statistics(evidence: Evidence) -> Iterator[str]:
    """Yield the sentences on the metrics and their intervals."""
    if evidence.manifest.recordings:
        yield (
            "A detected bout was correct if its intersection over union with an annotated bout was "
            "at least 0.5, and otherwise a false alarm."
        )
        raters = evidence.agreement.groupby("rater")["recordings"].max()
        if raters.get(DETECTOR, 0) > 2:
            yield (
                "Each recording's number of bouts and their total duration were compared with the "
                f"annotation by bias and limits of agreement {cite('agreement')}, and by the "
                f"intraclass correlation ICC(A,1) {cite('icc')}"
                + ", with jackknife intervals over the groups" * (not evidence.intervals.obstacle)
                + "."
            )
        if coded := raters.get(SECOND_CODER, 0):
            yield f"A second person coded {counted(coded, 'recording')}, and was compared likewise."
    else:
        accuracy = "Accuracy is the mean of the classes' recalls. "
        yield (
            accuracy * ("accuracy" in evidence.data.metrics)
            + "Average precision is not interpolated."
        )
    if obstacle := evidence.intervals.obstacle:
        yield f"No confidence intervals are given, since {obstacle}."
    else:
        units = "groups" if any(video.group for video in evidence.manifest.videos) else "videos"
        yield (
            f"The scores' 95% intervals are expanded percentile intervals {cite('bootstrap')} from "
            f"{RESAMPLES:,} bootstrap resamples of the {evidence.intervals.bootstrap.units} test "
            f"{units}, widened where necessary to the interval for independent observations."
        )
