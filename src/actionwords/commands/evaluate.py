"""The command `actionwords evaluate`, which scores saved models against new labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from actionwords.commands.common import note, one_line, open_model
from actionwords.commands.detecting.own_files import OwnFiles
from actionwords.commands.detecting.tables import NO_BACKGROUND
from actionwords.commands.evaluating.description import pipeline_of, training_of
from actionwords.commands.evaluating.labels import as_manifest, read_labels, read_source
from actionwords.commands.evaluating.overlap import find_overlap, refusal
from actionwords.commands.evaluating.scoring import Notes, score_clips, score_recordings
from actionwords.commands.score_lines import difference_lines, score_lines, verdict_lines
from actionwords.datasets.manifest import Manifest, Video
from actionwords.errors import InputError
from actionwords.figures.evidence.evaluation import evaluation_files
from actionwords.figures.results import Data
from actionwords.figures.text import as_csv
from actionwords.model.model import Model
from actionwords.support.storage import library_versions
from actionwords.support.wording import counted, first_few

#: The options that say how a model is opened. The others say how the labels are read.
MODEL_OPTIONS = ("fps", "any_rate", "network", "plugins", "accept_edits", "vectors")
LEDGER = ".written"  # in the output folder: the digests of the files that the command wrote


def evaluate(
    model: Path,
    data: Sequence[Path],
    output: Path,
    against: Path | None,
    trained_on: str,
    no_frames: bool,
    boxes: Path | None,
    **options: Any,
) -> None:
    """Test a saved model on labelled videos, and write its scores, the evidence and a page.

    docs/evaluating.md lists the files.

    Args:
        against: a second model, which is scored on the same videos and resamples.
        trained_on: whether to "refuse", "skip" or "mark" the videos and subjects of training.
    """
    opening = {name: options.pop(name) for name in MODEL_OPTIONS}
    models = {name: open_model(path, **opening) for name, path in _named(model, against).items()}
    [first, *_] = opened = list(models.values())
    source = read_source(data, first, {**options, "fps": opening["fps"]})
    videos, notices = read_labels(source, opened)

    printed = len(notices)  # with the summary of the labels
    overlap, total = find_overlap(videos, models), len(videos)
    warnings, caveats, used = list(overlap.unchecked), [], len(overlap.found)
    if used and (trained_on == "refuse" or (trained_on == "skip" and used == total)):
        raise refusal(overlap, total)
    listed = videos
    share = f"{used:,} of the {total:,} videos, or their subjects,"
    if used and trained_on == "skip":
        videos = [video for video in videos if video.id not in overlap.found]
        notices.append(f"{share} were used in training, and are left out.")
    elif used:
        caveats.append(f"leaky test, in which {share} were used in training")
        warnings.append(f"This is a {caveats[0]}. Its scores are too optimistic.")
    if crop := first.header.preparation.crop:  # for the frames on the page
        videos = [replace(v, preparation={**v.preparation, "crop": v.crop or crop}) for v in videos]
    manifest = as_manifest(videos, source, opened, caveats)
    warnings += _class_warnings(manifest, models)
    for text in (*notices[printed:], *warnings):
        note(text)
    output.mkdir(parents=True, exist_ok=True)

    notes: Notes = {video.id: [] for video in videos}
    cells = {
        name: score_recordings(saved, manifest, notes)
        if source.recordings
        else score_clips(saved, manifest, boxes, notes)
        for name, saved in models.items()
    }
    if doubted := [video for video, reasons in notes.items() if reasons]:
        notices.append(
            f"videos.csv has a note on {counted(len(doubted), 'video')}, such as {doubted[0]}: "
            + notes[doubted[0]][0]
        )
        note(notices[-1])
    doubt = "Training data was tested." * bool(caveats)
    name = data[0].resolve().stem
    files = evaluation_files(
        Data(name, source.format, manifest, cells=cells, show_frames=not no_frames, doubt=doubt),
        {name: pipeline_of(saved) for name, saved in models.items()},
        {name: training_of(saved, bool(caveats)) for name, saved in models.items()},
        library_versions(),
        warnings,
        notices,
    )
    files["videos.csv"] = _videos_table(listed, overlap.found, notes)
    folder = OwnFiles(output, output / LEDGER)
    paths = {
        name: folder.write(name, text.encode(errors="backslashreplace"))
        for name, text in files.items()
    }
    _print_results(files, warnings)
    print(f"\nReport: {paths['index.html']}\nScores: {paths['scores.csv']}")


def _named(model: Path, against: Path | None) -> dict[str, Path]:
    """Name the models by their files' names, or by their paths if the names are the same."""
    if not against:
        return {model.name: model}
    if model.resolve() == against.resolve():
        raise InputError(f"--against names {model} again. Give another model to compare it with.")
    paths = model, against
    return {str(path) if model.name == against.name else path.name: path for path in paths}


def _class_warnings(data: Manifest, models: Mapping[str, Model]) -> Iterator[str]:
    """Yield a sentence for each way in which the models' classes differ from the labels'."""
    labelled = {label for video in data.videos for label in video.labels}
    for name, model in models.items():
        if lacking := sorted(labelled - set(model.classes)):
            yield f"{name} does not know {first_few(lacking, 6)}, and so misses every example."
        if data.recordings and not model.header.for_recordings:
            yield f"{name}: {NO_BACKGROUND}"
        yield from (f"{name} was trained on {caveat}." for caveat in model.header.caveats)
    if data.recordings and (absent := [name for name in data.classes if name not in labelled]):
        yield (
            f"The labels have no bout of {first_few(absent, 6)}, so every detection of it is a "
            "false alarm. If a class was not annotated, leave it out with --ignore."
        )


def _videos_table(videos: Sequence[Video], trained_on: Mapping[str, str], notes: Notes) -> str:
    """Write videos.csv, which says whether each video was used in training, and is scored."""
    table = pd.DataFrame({"path": [v.id for v in videos], "group": [v.group for v in videos]})
    table["trained_on"] = [trained_on.get(video.id, "") for video in videos]
    table["scored"] = [video.id in notes for video in videos]
    table["note"] = [one_line([*dict.fromkeys(notes.get(video.id, []))]) for video in videos]
    return as_csv(table)


def _print_results(files: Mapping[str, str], warnings: Sequence[str]) -> None:
    """Print the scores and the verdicts. The warnings are repeated, since they were long ago."""
    remark = "In percent, with 95% intervals"
    print("", *score_lines(files["scores.csv"], remark), sep="\n")
    for lines in (
        difference_lines(files["differences.csv"]),
        verdict_lines(files["verdicts.csv"]),
        warnings,
    ):
        if lines:
            print("", *lines, sep="\n")
