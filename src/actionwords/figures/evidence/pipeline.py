"""Describing in words how a model turns videos into answers, with the settings as they were run.

The description is made from a model's header (see docs/formats.md) as plain data, so that it serves
a saved model and a planned one alike. The planner imports this module, which must stay light.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from actionwords.figures.evidence.references import REFERENCES, cite
from actionwords.figures.names import title

Fields = Mapping[str, Any]
#: The name and the reference of each built-in extractor of local features, and of some encoders.
EXTRACTORS = {
    "idt": f"Improved dense trajectories {cite('idt')}",
    "dt": f"Dense trajectories {cite('dt')}",
    "stip": f"Space-time interest points {cite('stip')}",
}
ENCODERS = {"fv": f"Fisher vectors {cite('fv')}", "vlad": f"VLAD {cite('vlad')}"}
#: The families of networks that we can cite: a part of their names, and their published spelling.
NETWORKS = {"dinov2": "DINOv2", "xclip": "X-CLIP"}


class Codebook(NamedTuple):
    """A codebook's number of visual words, and the setting `pca` of the descriptors in it."""

    words: int
    pca: bool | int


def describe_pipeline(
    header: Fields, codebooks: Mapping[int, Codebook | None], classifier: Fields | None
) -> dict[str, str]:
    """Describe a method in a few words (`summary`), and in sentences for a paper (`text`).

    Args:
        header: the header of the method's model.
        codebooks: the codebook of each feature channel that is used, by the channel's number. It is
            None for a channel that has no codebook.
        classifier: the fields of the `Classification` of clips, or None if they are not known.
    """
    channels = defaultdict(list)
    for number, codebook in codebooks.items():
        channel = header["channels"][number]
        channels[channel["source"]].append({**channel, "codebook": codebook})
    sentences, names = list(_preparation(header)), []
    for number, of_source in channels.items():
        source = header["sources"][number]
        if source.get("fingerprint"):
            name, sentence = _network(source, of_source)
        elif source.get("columns"):
            name = "the user's vectors"
            sentence = f"A table gave {len(source['columns'])} further features of each video."
        else:
            name, sentence = title(source["features"]["name"]), _local(header, source, of_source)
        names.append(name)
        sentences.append(sentence)
    kind, sentence = _classifier(header, classifier)
    summary = f"{' + '.join(dict.fromkeys(names))}; {kind}"
    return {"summary": summary, "text": " ".join([*sentences, sentence])}


def _preparation(header: Fields) -> Iterator[str]:
    """Yield a sentence on the size and rate of the frames that the features were taken from."""
    if conditions := header["conditions"]:
        crop, rates = header["preparation"].get("crop"), conditions["rates"]
        yield (
            "Frames were "
            + (f"cropped to {list(crop)} (left, top, width, height) and " if crop else "")
            + f"read at a short side of {_span(conditions['sides'])} pixels"
            + (f" and at {_span(rates)} frames a second." if rates else ".")
        )


def _local(header: Fields, source: Fields, channels: Sequence[Fields]) -> str:
    """Describe an extractor of local features, such as trajectories, and how they are encoded."""
    features, columns = source["features"], [c for channel in channels for c in channel["columns"]]
    subject = EXTRACTORS.get(features["name"], f"Features of the plugin '{features['name']}'")
    learned = source["descriptors"]
    descriptors = [
        title(learned[column]["name"] if column in learned else column) for column in columns
    ]
    how = "were read from files and" if header["precomputed"] else "were"
    if features["name"] == "idt" and not header["precomputed"]:
        subject += ", reimplemented without SURF matches,"
    text = f"{subject} {how} described by {_listed(descriptors)}{_options(features)}."
    for method in learned.values():
        by = f" by convolutional ISA {cite('lan')}" * (method["name"] in ("lop", "lof"))
        text += f" {title(method['name'])} was computed{by}{_options(method)}."
    if len(source["steps"]) > 1:
        text += (
            f" Features were stacked over the frame steps {_listed(source['steps'])} {cite('lan')}."
        )
    if header.get("per_second"):
        text += f" At most {header['per_second']:,} were kept for each second."
    elif source["cap"]:
        text += f" At most {source['cap']:,} were kept for each video."
    channels = [channel for channel in channels if channel["codebook"]]
    if sizes := [channel["codebook"].pca for channel in channels if channel["codebook"].pca]:
        kept = ["about half of its" if size is True else size for size in sizes]
        text += f" PCA reduced each descriptor to {_listed(kept)} dimensions."
    # Where only some channels have these, training chose whether to use them, and reports that.
    for setting, sentence in (
        ("xyt", " Each feature's position was appended."),
        ("mirror", " The mirror image of each video was added."),
    ):
        text += sentence * bool(channels and all(channel[setting] for channel in channels))
    return text + f" The features were encoded as {_listed([*map(_encoding, channels)])}." * bool(
        channels
    )


def _encoding(channel: Fields) -> str:
    """Describe a channel's encoder, the size of its codebook, its pooling and its normalisation."""
    encoder, scaling = channel["encoder"], channel["normalisation"]
    scaling = scaling if isinstance(scaling, Mapping) else vars(scaling)
    name = ENCODERS.get(encoder["name"], f"{title(encoder['name'])} codes")
    steps = [f"power {scaling['power']:g}"] * (scaling["power"] != 1)
    steps += ["intra"] * scaling["intra"] + [scaling["norm"].upper()]
    return (
        f"{name} over {channel['codebook'].words:,} visual words{_options(encoder)}, with "
        f"{channel['pooling']} pooling and with {_listed(steps)} normalisation {cite('peng')}"
    )


def _network(source: Fields, channels: Sequence[Fields]) -> tuple[str, str]:
    """Return a pretrained network's short name, and a sentence that identifies its weights."""
    name = source["network"]
    families = [key for key in NETWORKS if key in PurePath(name).name.lower().replace("-", "")]
    if source["features"]["name"] == "video-network":  # X-CLIP is the only type that can be used
        families = ["xclip"]
    weights = f"revision {source['revision'][:12]}" if source.get("revision") else ""
    weights = weights or f"weights with the digest {source['fingerprint'][:16]}"
    if families and families[0] in REFERENCES:
        short, known_as = NETWORKS[families[0]], f"{NETWORKS[families[0]]} {cite(families[0])}"
    else:
        short, known_as = PurePath(name).name or "a network", "[add its reference]"
    columns = [column for channel in channels for column in channel["columns"]]
    outputs = [
        "its patch features, averaged where trajectories lay"
        if column == "moving" and source.get("guide") is not None
        else f"its descriptor '{column}'"
        for column in columns
    ]
    return short, (
        f"The pretrained network {known_as} was applied without fine-tuning, as "
        f"{name or 'a local copy'} with {weights}{_options(source['features'])}. It gave "
        f"{_listed(outputs)}."
    )


def _classifier(header: Fields, classifier: Fields | None) -> tuple[str, str]:
    """Return the classifier's short name, and a sentence that describes it."""
    if header.get("detector"):
        return "ridge regression and a hidden Markov model", (
            "Ridge regression scored every step of five frames, and a hidden Markov model, decoded "
            f"by the Viterbi algorithm {cite('viterbi')}, joined the steps into bouts."
        )
    if not classifier:
        return "a linear classifier", "A linear classifier gave each class a score."
    if classifier["candidates"]:
        return "ridge regression", "Kernel ridge regression gave each class a score."
    cost = classifier["C"]
    cost = "C chosen by cross-validation" if cost == "cv" else f"C = {cost:g}"
    text = f"A linear support vector machine {cite('svm')} with {cost} scored each class."
    if len(header["kernels"]) > 1:
        text += f" Each descriptor had its own, and their {classifier['score_mean']} mean was used."
    return "SVM", text


def _options(method: Fields) -> str:
    """Write an extractor's or encoder's options in brackets, or "" if it has none."""
    options = [f"{key}={value}" for key, value in method["options"].items() if value is not None]
    return f" [{', '.join(options)}]" * bool(options)


def _span(ends: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end:.4g}" for end in ends))


def _listed(items: Sequence[object]) -> str:
    """List distinct items in a sentence, as in "a, b and c"."""
    *first, last = dict.fromkeys(map(str, items)) or [""]
    return f"{', '.join(first)} and {last}" if first else last
