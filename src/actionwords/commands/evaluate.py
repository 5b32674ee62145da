"""The command `actionwords evaluate`, which scores saved models against new labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from actionwords.commands.common import note, one_line, open_model
from actionwords.commands.detecting.own_files import open_own_files
from actionwords.commands.detecting.tables import NO_BACKGROUND
from actionwords.commands.evaluating.description import pipeline_of, training_of
from actionwords.commands.evaluating.labels import as_manifest, read_labels, read_source
from actionwords.commands.evaluating.overlap import find_overlap, without_leak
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
    opened = list(models.values())
    source = read_source(data, opened[0], {**options, "fps": opening["fps"]})
    listed, notices = read_labels(source, opened)
    overlap = find_overlap(listed, models)
    videos, caveats, remarks = without_leak(listed, overlap, trained_on)
    manifest = as_manifest(videos, source, opened, caveats)
    warnings = [*remarks, *overlap.unchecked, *_class_warnings(manifest, models)]
    with open_own_files(output) as folder:
        for warning in warnings:
            note(warning)
        notes: Notes = {video.id: [] for video in videos}
        cells = {
            name: score_recordings(saved, manifest, notes)
            if source.recordings
            else score_clips(saved, manifest, boxes, notes)
            for name, saved in models.items()
        }
        tested = Data(data[0].resolve().stem, source.format, manifest, cells=cells)
        doubt = "Training data was tested." * bool(caveats)
        files = evaluation_files(
            replace(tested, show_frames=not no_frames, doubt=doubt),
            {name: pipeline_of(saved) for name, saved in models.items()},
            {name: training_of(saved, bool(caveats)) for name, saved in models.items()},
            library_versions(),
            warnings,
            [*notices, *_about_notes(notes)],
        )
        files["videos.csv"] = _videos_table(listed, overlap.found, notes)
        paths = {
            name: folder.write(name, text.encode(errors="backslashreplace"))
            for name, text in files.items()
        }
    _print_results(files, [*warnings, *_about_notes(notes)])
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
            f"The labels have no bout of {first_few(absent, 6)}, so every such detection is a "
            "false alarm. If a class was not annotated, leave it out with --ignore."
        )


def _about_notes(notes: Notes) -> list[str]:
    """Point to the notes in videos.csv in one sentence, or in none if there are no notes."""
    noted = [video for video, reasons in notes.items() if reasons]
    has_notes = f"videos.csv has a note on {counted(len(noted), 'video')}"
    return [f"{has_notes}, such as {video}: {notes[video][0]}" for video in noted[:1]]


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
