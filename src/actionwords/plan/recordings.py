"""Planning the stages that detect actions in long recordings: axes, indexing and detect."""

from typing import TYPE_CHECKING

from actionwords.plan import costs
from actionwords.plan.result import Result
from actionwords.plan.videos import Selection
from actionwords.recipes.methods import component
from actionwords.recipes.recipe import Recipe
from actionwords.stages.settings import Axes, Detect, IndexedFolds, Indexing, ViewChannel

if TYPE_CHECKING:
    from actionwords.plan.scores import ScorePlanner

FRAMES_IN_ONE_JOB = 100_000  # that are indexed, unless a shard has more


def plan_detection(planner: "ScorePlanner", recipe: Recipe) -> Result:
    """Plan the encoding of long recordings, and the training and test of each fold's detector.

    For each set of training recordings that PCA and codebooks are fitted on, all recordings get an
    index: a compact feature vector for each time step. The detectors are trained on those indexes.
    """
    data, sets = planner.data, []
    frames, candidates = data.select().frames.sum(), planner.method(recipe).candidates
    count = min(1 << int(frames // FRAMES_IN_ONE_JOB).bit_length(), data.dataset.shards)
    for training, folds in data.vocabulary_sets(recipe):
        axes, indexes = plan_axes(planner, recipe, training), []
        for part in data.parts(count).values():
            views = _views(planner, recipe, training, part)
            settings = Indexing(views, axes, planner.features.scenes(part))
            indexes.append(Result(settings, axes.name, costs.indexing(part.frames.sum(), views)))
        sets.append(IndexedFolds(folds, indexes))
    cost = costs.detection(frames, sum(len(served.folds) or 1 for served in sets), candidates)
    return Result(Detect(data.download, data.manifest.key, sets, candidates), axes.name, cost)


def plan_axes(planner: "ScorePlanner", recipe: Recipe, training: Selection) -> Result:
    """Plan the PCA that compresses sliding-window vectors, fitted on the `training` recordings."""
    views = _views(planner, recipe, training, training)
    name = "-".join(dict.fromkeys(source.features for source in recipe.sources))
    return Result(Axes(views, planner.seed), name, costs.axes(training.frames.sum(), views))


def _views(
    planner: "ScorePlanner", recipe: Recipe, training: Selection, videos: Selection
) -> list[list[ViewChannel]]:
    return [
        [
            ViewChannel(
                planner.features.read(channel, training, videos).features,
                planner.vocabulary(channel, training),
                next(map(component, planner.methods.encoders(channel)), None),
                channel.normalisation,
                planner.mirror(channel),
                planner.methods.extractor(channel).embeds,
            )
            for channel in channels
        ]
        for channels, _ in planner.kernels(recipe)
    ]
