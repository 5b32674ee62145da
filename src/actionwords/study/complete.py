"""Filling in the defaults of an experiment's settings, and refusing settings that conflict."""

from actionwords.encoding.registry import check_pooling
from actionwords.errors import InputError, require
from actionwords.features.idt.trajectories import DenseTrajectories
from actionwords.index.windows import unsuited_to_windows
from actionwords.recipes.methods import Methods
from actionwords.recipes.recipe import Recipe


def complete(recipe: Recipe, methods: Methods) -> Recipe:
    """Check an experiment's settings, and return them with the default descriptors filled in."""
    if recipe.score_mean and recipe.fusion != "score":
        raise InputError(
            "`score_mean` has a meaning only with `fusion: score`. "
            "Set that too, or remove `score_mean`."
        )
    if recipe.classifier == "ridge" and (
        recipe.fusion == "score" or recipe.C != Recipe.C or not recipe.calibrate
    ):
        raise InputError(
            "`classifier: ridge` takes no `C`, no `fusion: score` and no `calibrate: false`, since "
            "it always chooses its own regularisation, combines the features itself and gives "
            "probabilities. Remove whichever of these three settings the experiment has."
        )
    sources = [_complete_source(source, methods) for source in recipe.sources]
    networks = [source for source in sources if methods.extractor(source).pretrained_network]
    if len(set(networks)) < len(networks):
        raise InputError(
            "The same network is given twice with the same settings. "
            "Remove one from `network` or `channels`."
        )
    if not recipe.channels and recipe.is_network({}):
        return recipe
    if not recipe.channels:
        return sources[0].but(vectors=recipe.vectors, network=recipe.network)
    named = iter(sources)
    return recipe.but(
        channels=[
            given if recipe.is_network(given) else {**given, "descriptors": next(named).descriptors}
            for given in recipe.channels
        ]
    )


def check_for_recordings(recipe: Recipe, methods: Methods) -> None:
    """Refuse the settings that do not work on the sliding windows of long recordings."""
    for source in recipe.sources:
        unsuited = unsuited_to_windows(
            methods.extractor(source),
            learned=bool(methods.learned(source)),
            mifs=bool(source.mifs),
            xyt=source.xyt,
            pooling=source.pooling,
        )
        unsuited += ["fusion: score"] * (source.fusion == "score")
        unsuited += ["rerank"] * (source.rerank != "none") + ["C"] * (source.C != Recipe.C)
        if unsuited:
            raise InputError(
                f"Long recordings cannot have `{unsuited[0]}`. Remove that setting, or name only "
                "data sets of clips under the experiment's `datasets`."
            )


def _complete_source(recipe: Recipe, methods: Methods) -> Recipe:
    """Check the settings of one feature extractor, such as iDT, and fill in its descriptors."""
    extractor, of_volumes = methods.extractor(recipe), methods.known["descriptor"]
    recipe = recipe.but(
        descriptors=recipe.descriptors or extractor.histograms or tuple(extractor.descriptors)
    )
    tracks = isinstance(extractor, DenseTrajectories)
    for name in recipe.descriptors:
        known = [*extractor.descriptors, *(of_volumes if tracks else ())]
        require(name, known, f"descriptor of {recipe.features}")
    if of_volumes.keys().isdisjoint(recipe.descriptors):  # as after `from:` a learned cell
        recipe = recipe.but(descriptor_options={}, learned_on=None)
    if isinstance(extractor, DenseTrajectories):
        for descriptor in methods.learned(recipe).values():
            descriptor.check(extractor.length, extractor.patch)
    if recipe.mirror and not (tracks and of_volumes.keys().isdisjoint(recipe.descriptors)):
        raise InputError(
            "`mirror` knows only the hand-crafted descriptors of idt and dt. "
            "Set `mirror: false` for other features."
        )
    if recipe.mirror == "auto" and recipe.classifier != "ridge":
        raise InputError(
            "With `mirror: auto`, whether to add mirror images is chosen by `classifier: ridge`, "
            "which this experiment does not use. Set that classifier, or set `mirror` to true or "
            "false."
        )
    if recipe.xyt and not {"x", "y", "frame"} <= set(extractor.place):
        raise InputError(
            "`xyt: true` appends each feature's position (x, y, t) in the video, but the features "
            f"of {recipe.features} have no such position. Set `xyt: false`."
        )
    if methods.averages(recipe) and recipe.pooling == "max":
        raise InputError(
            f"The feature vectors of {recipe.features} are averaged over each video, so "
            "`pooling: max` cannot apply to them. Set `pooling: sum`."
        )
    for encoder in methods.encoders(recipe):
        check_pooling(encoder, recipe.pooling, recipe.intra)
    if recipe.whiten and recipe.pca is False:
        raise InputError("Whitening is part of PCA: set `whiten: false`, or keep `pca`.")
    if (recipe.codebook_samples or float("inf")) < (recipe.words or 0):
        raise InputError(
            f"`codebook_samples: {recipe.codebook_samples}` is too few for a codebook of "
            f"{recipe.words} words. Raise it, or ask for smaller codebooks with `words`."
        )
    for channel in recipe.each_channel:
        size, names = methods.size(channel), channel.descriptors
        if recipe.pca > size and extractor.descriptors.keys() >= set(names):
            raise InputError(
                f"`pca: {recipe.pca}` is more than the {size} values of {'+'.join(names)}. "
                "Ask for fewer dimensions."
            )
    return recipe
