"""The sentences of captions that say which data and settings a table or figure comes from."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from actionwords.datasets.manifest import Manifest
from actionwords.datasets.vocabulary_sets import vocabulary_sets
from actionwords.evaluation.bootstrap import CONFIDENCE, RESAMPLES
from actionwords.figures.intervals import obstacle
from actionwords.figures.names import exhibit, paper_of, title
from actionwords.figures.results import Data, Results
from actionwords.support.wording import counted

INTERVALS = (
    f"Intervals are for {CONFIDENCE:.0%}, from {RESAMPLES:,} bootstrap resamples of the test "
    "groups, or of the test videos where there are no groups, and from the spread of the seeds if "
    "there are several. A score's interval is never narrower than Wilson's for independent videos "
    "(or bouts, for one class), and a perfect score has just that interval. Intervals do not cover "
    "a change of training videos."
)
#: The settings whose values the papers do not give, so that captions quote our default instead.
#: Of the grids of codebook sizes, Peng et al. state only the two ends.
UNPUBLISHED = ("C", "steps", "super_grid", "stip_grid", "idt_grid")
OUR_DEFAULT = "our default, which the paper does not state"
#: Further such settings of single figures, by the figure's name.
UNPUBLISHED_IN = {"peng_fig5": ("words", "super_words")}
#: What captions call a setting, where that is not simply its name.
SETTINGS = {
    "words": "words",
    "super_words": "words for super vectors",
    "super_grid": "codebook sizes for super vectors",
    "stip_grid": "other codebook sizes for STIP",
    "idt_grid": "other codebook sizes for iDT",
    "steps": "ISA steps",
    "width": "layer 1 width",
    "size": "descriptor size",
    "codebook_samples": "descriptors for each codebook",
}
#: What captions say of a setting that is simply switched on, and so has no value to quote.
SWITCHES = {"half_precision": "statistics stored in 16 bits"}
#: A caption counts the experiments without a cap, in place of naming them, if there are more.
MOST_NAMED = 3
#: The openings of the sentences with which a caption's details begin.
DETAILS = SHARED, SCALED_DOWN, OTHER_DATA = (
    "Some scores also serve",
    "Scaled down or changed",
    "The paper used other data",
)


def caption(results: Results, text: str) -> str:
    """Write a full caption around the text that describes a table or figure.

    The caption names the paper's table or figure that is reproduced. After the given text, it lists
    the settings that differ from the paper's and describes the data sets.
    """
    changed = changes(results.target, results.departures)
    scaled_down = [f"{SCALED_DOWN}: {'; '.join(changed)}."] if changed else []
    paper = paper_of(results.target)
    source = f"After {exhibit(results.target)} of {paper}." if paper else ""
    sentences = [source, text, *_repeats(results), *scaled_down, *_papers_data(results)]
    return " ".join([*sentences, about_data(results)]).strip()


def split_caption(text: str) -> tuple[str, str]:
    """Split a caption into its description and any details that follow, on settings and data."""
    description, *details = re.split(f" (?={'|'.join(DETAILS)})", text, maxsplit=1)
    return description, "".join(details)


def _papers_data(results: Results) -> list[str]:
    """Name the data sets that the paper used for a table or figure, if it is made from others.

    Returns:
        A list with that one sentence, or an empty list.
    """
    formats = results.options.get("paper_formats", ())
    if not formats or any(data.format in formats for data in results.data):
        return []
    return [f"{OTHER_DATA}: {', '.join(map(title, formats))}."]


def _repeats(results: Results) -> list[str]:
    """Name the other tables and figures that show some of the same scores, and how many of them.

    Returns:
        A list with that one sentence, or an empty list if no score is shared.
    """
    total = sum(len(data.cells) for data in results.data)
    others = [
        f"{exhibit(name)} ({'all' if count == total else f'{count} of them'})"
        for name, count in results.options.get("repeats", {}).items()
    ]
    return [f"{SHARED} {', '.join(others)}."] * bool(others)


def changes(target: str, departures: Mapping[str, Sequence[Any]]) -> list[str]:
    """List a phrase for each setting of a table or figure that the study has changed.

    `departures` maps the name of each such setting to (the study's value, the default). A default
    is called the paper's only if the paper states it.
    """
    ours = (*UNPUBLISHED, *UNPUBLISHED_IN.get(target, ()))
    return [
        SWITCHES.get(name)
        or f"{SETTINGS.get(name, name.replace('_', ' '))} {_shown(value)} "
        f"({OUR_DEFAULT if name in ours else 'paper'}: {_shown(default)})"
        for name, (value, default) in departures.items()
    ]


def about_data(results: Results) -> str:
    """Describe the data sets behind a table or figure, and name the seeds that were used."""
    seeds = ", ".join(map(str, results.seeds))
    seed_sentence = f"Means over the seeds {seeds}." if len(results.seeds) > 1 else f"Seed {seeds}."
    if len({len(cell.scores) for data in results.data for cell in data.cells.values()}) > 1:
        seed_sentence = "Each score has the seeds that its own table or figure names."
    about_seeds = [seed_sentence] if any(data.recipes for data in results.data) else []
    return " ".join([*map(_about, results.data), *about_seeds])


def tested(data: Data) -> str:
    """Describe a data set's size, its number of test videos and its train/test protocol.

    The result is a phrase for captions and for the HTML report.
    """
    manifest, sizes = data.manifest, sorted({len(split) for split in data.manifest.splits})
    count = f"{sizes[0]:,}" + f" to {sizes[-1]:,}" * (len(sizes) > 1)
    test_size = f"{count} are tested{' in each split' * (len(manifest.splits) > 1)}"
    return f"{_size(manifest)}; {test_size} ({manifest.protocol})"


def limits(data: Data) -> list[str]:
    """List phrases on what a data set's scores lack: intervals, or some classes in their means."""
    cells = data.cells
    phrases = list(filter(None, [obstacle(data) if cells else ""]))
    unscored = {
        label for cell in cells for metric in data.metrics for label in data.left_out(cell, metric)
    }
    if unscored:
        names = ", ".join(sorted(unscored))
        phrases.append(f"means over classes leave out {names}, for lack of test examples")
    return phrases


def _size(manifest: Manifest) -> str:
    """Describe a data set's size in words, such as "928 videos of 21 classes"."""
    videos = counted(len(manifest.videos), "recording" if manifest.recordings else "video")
    return f"{videos} of {counted(len(manifest.classes), 'class', 'classes')}"


def _about(data: Data) -> str:
    """Describe one data set, and how it was scored, in a sentence for a caption.

    The sentence gives the caveats, credit, size and protocol, and says which videos the codebooks
    were fitted on. It also reports classes without a score, any limit on the number of descriptors
    for each video, and the number of videos without features.
    """
    manifest, cells, recipes = data.manifest, data.cells, data.recipes
    parts = [*manifest.caveats, *filter(None, [data.credit]), _size(manifest), *manifest.notes]
    parts += _preparation(manifest)
    first_split_only = all(len(cell.scores[0]) < len(manifest.splits) for cell in cells.values())
    if cells:
        parts.append("the first given split" if first_split_only else manifest.protocol)
    if len(manifest.folds) > 1 and not first_split_only:
        modes = sorted({recipe["vocabulary"] == "per_fold" for recipe in recipes.values()})
        counts = sorted({len(vocabulary_sets(manifest, mode)) for mode in modes})
        parts += [_vocabularies(count, len(manifest.folds)) for count in counts]
    if data.sampled_videos:
        parts.append(
            "learned descriptors and MIFS features are not stored, so their PCAs and codebooks are "
            f"fitted on a sample of {data.sampled_videos} training videos"
        )
    parts += limits(data)
    capped = [name for name, cell in cells.items() if np.less(*cell.counts.T).any()]
    capped += [name for name in recipes if name in data.exhibits]  # recipes that were only timed
    if caps := sorted({recipes[name]["max_descriptors_per_video"] for name in capped} - {None}):
        uncapped = [name for name in cells if recipes[name]["max_descriptors_per_video"] is None]
        parts.append(_cap(caps, uncapped))
    if any(recipes[name]["mifs"] == "matched" for name in capped):
        parts.append(
            "because of that cap, MIFS draws from its four frame steps only as many descriptors "
            "as the video gets without MIFS (the paper has no cap, and there MIFS adds descriptors)"
        )
    empty = {
        _features(recipes[name]): (cell.counts[:, 0] == 0).sum() for name, cell in cells.items()
    }
    parts += [f"{count} without {name} features" for name, count in empty.items() if count]
    return f"{data.printed_name}: {'; '.join(parts)}."


def _cap(caps: Sequence[int], uncapped: Sequence[str]) -> str:
    """Write a caption's phrase on the most descriptors that a video keeps.

    The phrase also names the experiments that have no cap, or counts them if there are many.
    """
    phrase = f"at most {' or '.join(map(_shown, caps))} descriptors a video"
    if len(uncapped) > MOST_NAMED:
        return f"{phrase} (no cap in {len(uncapped)} of the experiments)"
    return f"{phrase} (no cap in {', '.join(uncapped)})" if uncapped else phrase


def _preparation(manifest: Manifest) -> list[str]:
    """List a phrase for each setting that cropped, shrank or dropped the frames of any video."""
    used = [video.preparation for video in manifest.videos]
    phrases = ["frames cropped"] * any(settings.get("crop") for settings in used)
    if side := max((settings.get("short_side", 0) for settings in used), default=0):
        phrases.append(f"frames resized to a short side of {side} pixels")
    if rate := max((settings.get("max_fps", 0) for settings in used), default=0):
        phrases.append(f"frames dropped to reach {rate:g} a second")
    return phrases


def _features(recipe: Mapping[str, Any]) -> str:
    """Name the kinds of local features that an experiment uses, such as "iDT" or "iDT or STIP"."""
    names = (source.get("features", recipe["features"]) for source in recipe["channels"] or [{}])
    return " or ".join(map(title, dict.fromkeys(names)))


def _vocabularies(count: int, folds: int) -> str:
    """Write a caption's phrase that says which videos the codebooks were fitted on.

    Each fold may have its own codebooks. To save time, all folds or each half of the folds may
    instead share codebooks, which are fitted on videos that none of those folds tests.

    Args:
        count: the number of distinct sets of videos on which codebooks were fitted.
        folds: the number of folds in the data set's protocol.
    """
    if count == folds:
        return "codebooks fitted on each fold's training videos"
    if count == 1:
        return "codebooks fitted once, on the videos that train in every fold"
    return "codebooks fitted for each half of the folds, on videos that none of those tests"


def _shown(value: Any) -> str:
    """Format the value of a setting for a caption.

    A list of pairs holds ConvISA sizes in pixels and frames, so [[16, 5]] is printed as "16x5".
    None is the default of `codebook_samples`, and is printed as the papers' numbers of descriptors
    for fitting a Gaussian mixture and k-means.
    """
    if isinstance(value, list) and isinstance(value[0], list):
        return ", ".join(f"{pixels}x{frames}" for pixels, frames in value)
    if isinstance(value, list):
        return " / ".join(map(_shown, sorted(value)))
    if value is None:
        return "256,000 for a mixture, or 100,000 for Peng's k-means"
    return value if isinstance(value, str) else f"{value:,g}"
