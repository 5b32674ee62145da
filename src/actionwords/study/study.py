"""A study: the data sets, experiments and targets of one configuration file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from actionwords.errors import InputError, require, within
from actionwords.papers import claims
from actionwords.papers.target import CLAIMS, EXPERIMENTS, PAGE, PLOT, SCALE, Cells, Target
from actionwords.papers.targets import PAPERS, TARGETS
from actionwords.recipes.methods import Methods
from actionwords.recipes.recipe import METHODS, Recipe
from actionwords.study.complete import check_for_recordings, complete
from actionwords.study.dataset import CAP, Dataset, read_dataset
from actionwords.study.grid import at_point, grid_points, shown

GENERAL = ("datasets", "seeds", "share_passes")  # settings of every target
LEARNING = {"descriptor_options", "training_volumes", "learned_on"}
#: Goals with a file for each data set and experiment, in a folder of their name.
FOLDERS = ("models", "vectors")

SUMMARIES = [
    Target("claims", "Claims", CLAIMS, "actionwords.figures.claims:claims"),
    Target("index", "The report", PAGE, ""),
]


class Origin(NamedTuple):
    """How a study was given: as written, in which files, and with which `--config` arguments.

    Its `owner` is the file that names its data sets; the demo has none.
    """

    config: Mapping[str, Any]
    files: Sequence[Path]
    overrides: Sequence[str]
    owner: Path | None


class Study:
    """A configuration that fits the schema, checked for meaning too.

    Attributes:
        seed, seeds: that of folds and resampling; and those of samples, codebooks and networks.
        targets: all that can be built, by name.
        models: the data set and recipe of each, by the name of its file.
        groups: the names of those that a paper's or a target's name stands for.
        shown: the names of those that index.html shows, and so that `all` builds.
        claims, claimed: the claims that it tests, and the targets whose cells test them.
    """

    def __init__(self, config: Mapping[str, Any], origin: Origin) -> None:
        self.origin, self._cells = origin, cache(self._complete_cells)
        self.name: str = config["study"]
        self.seed: int = config.get("seed", 0)
        self.methods = Methods(map(Path, config.get("plugins", ())))
        self.seeds: list[int] = config.get("seeds", [self.seed])
        shared = {CAP: config[CAP]} if CAP in config else {}
        self.datasets: dict[str, Dataset] = {}
        for name, settings in config["datasets"].items():
            with within(f"datasets: {name}"):
                self.datasets[name] = read_dataset(name, {**shared, **settings})
        self._settings = config.get("targets", {})
        self._check_targets()

        self._limited: dict[str, list[str]] = {}
        own, *grids = self._experiments(config["experiments"])
        self.targets = {each.name: each for each in (own, *grids, *TARGETS.values(), *SUMMARIES)}
        self._own = [each.name for each in (own, *grids)]

        self.check_precomputed(own)
        for dataset in (each for each in self.datasets.values() if each.source.recordings):
            for name, recipe in self.cells(own, dataset).items():
                with within(f"experiments: {name}"):
                    check_for_recordings(recipe, self.methods)
        self.models = {
            f"{dataset.name}-{name}": (dataset, recipe.but(splits="none"))
            for dataset in self.datasets.values()
            for name, recipe in self.cells(own, dataset).items()
        }
        if len(self.models) < sum(len(self.cells(own, each)) for each in self.datasets.values()):
            raise InputError(
                "Two models would have one name, data set-experiment. Use fewer hyphens."
            )
        self.groups = {name: [name] for name in self.targets} | {"experiments": self._own}
        self.groups |= {paper: [target.name for target in PAPERS[paper]] for paper in PAPERS}
        asked = []
        for name in config.get("papers", ()):
            with within("papers"):
                require(name, self.groups, "paper or target")
            asked += self.groups[name]
        tested = [claim for claim in claims.CLAIMS if set(claim.targets) & set(asked)]
        # If `papers` gives it nothing to judge, `claims` is not part of `all`, and judges all.
        self.claims = tested or claims.CLAIMS
        sources = {name for claim in self.claims for name in claim.targets}
        self.claimed = [
            TARGETS[name] for name in TARGETS if name in sources and (name in asked or not tested)
        ]
        chosen = {*self._own, *asked, *["claims"] * bool(tested)} - {"index"}
        self.shown = [name for name in self.targets if name in chosen]
        for name in self.shown:  # any other is checked when it is asked for
            self.cells(self.targets[name])
        self.groups["models"] = [f"models/{name}" for name in self.models]
        self.groups["vectors"] = [
            f"vectors/{n}" for n, (d, _) in self.models.items() if not d.source.recordings
        ]
        self.groups["index"] = [*self.shown, "index"]

    @property
    def goals(self) -> list[str]:
        """All that can be built: targets, models and vectors."""
        return [*self.targets, *(goal for each in FOLDERS for goal in self.groups[each])]

    def files(self, goal: str) -> list[str]:
        """Those that a goal writes."""
        names = self.targets[goal].file_names if goal in self.targets else [f"{goal}.npz"]
        return [f"reports/{self.name}/{name}" for name in names]

    def settings(self, target: Target) -> dict[str, Any]:
        """What the study sets for a target, or for all of its paper."""
        paper = self._settings.get(target.name.split("_")[0], {})
        usable = {key: paper[key] for key in paper if key in (*SCALE, *target.options, *GENERAL)}
        return usable | self._settings.get(target.name, {})

    def seeds_of(self, target: str) -> list[int]:
        """Those whose mean a target shows."""
        return list(self._settings.get(target.split("_")[0], {}).get("seeds", self.seeds))

    def options(self, target: Target) -> dict[str, Any]:
        """A target's own settings."""
        settings = self.settings(target)
        return {name: settings.get(name, default) for name, default in target.options.items()}

    def departures(self, target: Target) -> dict[str, list[Any]]:
        """The settings that are not the paper's, each with our value and the paper's."""
        if target.name not in TARGETS or not self.cells(target):
            return {}
        paper = dict(target.options)
        if target.encodes:
            paper |= {"C": Recipe.C, "codebook_samples": None, "half_precision": False}
        ours = self.settings(target)
        return {
            name: [ours[name], paper[name]]
            for name in paper
            if ours.get(name, paper[name]) != paper[name]
        }

    def repeats(self, target: Target) -> dict[str, int]:
        """How many of a paper's target's scores each other target that is shown has too."""

        def scores(each: Target) -> set[tuple[str, Recipe]]:
            usable = each.name in TARGETS and each.needs == "scores"
            recipes = self.cells(each).values() if usable else ()
            return {(data.name, recipe) for data in self.datasets_of(each) for recipe in recipes}

        own, others = scores(target), (name for name in self.shown if name != target.name)
        counts = {name: len(own & scores(self.targets[name])) for name in others if own}
        return {name: count for name, count in counts.items() if count}

    def datasets_of(self, target: Target) -> list[Dataset]:
        """Those that the study names for it; else those that the paper used; else all."""
        if target.needs == "nothing":
            return []
        official = [
            name for name, each in self.datasets.items() if each.source.format in target.formats
        ]
        names = self.settings(target).get("datasets") or official or self.datasets
        found = [self.datasets[name] for name in names]
        return [each for each in found if not (target.name in TARGETS and each.source.recordings)]

    def cells(self, target: Target, dataset: Dataset | None = None) -> Cells:
        """A target's recipes at the study's scale; with a data set, those that run on it."""
        cells = self._cells(target.name)
        if dataset and target.name in self._own:
            elsewhere = [name for name, only in self._limited.items() if dataset.name not in only]
            cells = {name: recipe for name, recipe in cells.items() if name not in elsewhere}
        return cells

    def _complete_cells(self, name: str) -> Cells:
        if name not in TARGETS:
            return self.targets[name].cells({})
        target = TARGETS[name]
        scale = {name: value for name, value in self.settings(target).items() if name in SCALE}
        names = [each.name for each in self.datasets_of(target)]
        cells = target.cells({**self.options(target), "datasets": names})
        for name, recipe in cells.items():
            with within(f"{target.name}: {name}"):
                cells[name] = complete(recipe.but(**scale, calibrate=False), self.methods)
        return cells

    def needed_for(self, goal: str) -> list[Dataset]:
        """A goal's data sets, and those on which it or the targets that share its passes learn."""
        needed: Iterable[Dataset]
        if goal in ("claims", "index"):
            parts = self.shown if goal == "index" else [target.name for target in self.claimed]
            needed = [dataset for part in parts for dataset in self.needed_for(part)]
        else:
            if goal in self.targets:
                own = self.datasets_of(self.targets[goal])
                targets = [self.targets[name] for name in self.sharing(goal) or [goal]]
                recipes = [
                    r
                    for t in targets
                    for d in own
                    for r in self.cells(t, d).values()
                    if d in self.datasets_of(t)
                ]
            else:
                dataset, recipe = self.models[goal.partition("/")[2]]
                own, recipes = [dataset], [recipe]
            names = {source.learned_on for recipe in recipes for source in recipe.sources}
            needed = [*own, *(self.datasets[name] for name in names if name)]
        return [dataset for dataset in self.datasets.values() if dataset in needed]

    def sharing(self, goal: str) -> list[str]:
        """The targets that share their tracking passes with a goal, if it sets `share_passes`."""
        names = [
            name
            for name, target in TARGETS.items()
            if target.needs == "scores" and self.settings(target).get("share_passes")
        ]
        return names if goal in names else []

    def can_run(self, recipe: Recipe, dataset: Dataset) -> bool:
        """False if the recipe needs more than a data set's files of features hold."""
        return not dataset.source.precomputed or all(
            each.features == dataset.source.precomputed
            and not (each.mifs or each.feature_options or self.methods.learned(each))
            for each in recipe.sources
            if self.methods.extractor(each).reads_frames
        )

    def check_precomputed(self, target: Target) -> None:
        """Refuse cells that cannot run."""
        if target.needs != "nothing" and not self.datasets_of(target):
            raise InputError(
                f"{target.name} needs a data set of clips, and not of long recordings."
            )
        for dataset in (each for each in self.datasets_of(target) if each.source.precomputed):
            for name, recipe in self.cells(target, dataset).items():
                if not self.can_run(recipe, dataset):
                    raise InputError(
                        f"In `{target.name}: {name}`: {dataset.name} has only precomputed "
                        f"features, so it needs `features: {dataset.source.precomputed}`, without "
                        "options, MIFS or learned descriptors."
                    )

    def _check_targets(self) -> None:
        for name, settings in self._settings.items():
            with within(f"targets: {name}"):
                require(name, [*PAPERS, *TARGETS], "paper or target")
                targets = PAPERS.get(name) or [TARGETS[name]]
                known = {
                    *SCALE,
                    *GENERAL,
                    *(option for each in targets for option in each.options),
                }
                for key in settings:
                    require(key, sorted(known), f"setting of {name}")
                if "seeds" in settings and name not in PAPERS:
                    raise InputError("Give `seeds` for the whole paper, whose claims pair them.")
                for dataset in settings.get("datasets", ()):
                    require(dataset, self.datasets, "data set of this study")

    def _experiments(self, experiments: Mapping[str, Any]) -> list[Target]:
        """The target `experiments`, and one for each grid."""
        recipes: Cells = {}
        grids = []
        for name, given in experiments.items():
            settings = given or {}
            points = grid_points(name, settings.get("grid", {}))
            for cell, point in points.items():
                with within(f"experiments: {cell}"):
                    if cell in recipes:
                        raise InputError("A grid's combination has this name too.")
                    recipes[cell] = self._experiment(cell, at_point(settings, point))
            if "grid" in settings:
                own = {cell: recipes[cell] for cell in points}
                values = [[cell, *map(shown, point.values())] for cell, point in points.items()]
                options = {"settings": list(settings["grid"]), "points": values}
                draw = "actionwords.figures.grid:grid"
                grids.append(Target(f"grid_{name}", name, PLOT, draw, (), _given(own), options))
        draw = "actionwords.figures.experiments:experiments"
        return [
            Target("experiments", "Experiments", EXPERIMENTS, draw, (), _given(recipes)),
            *grids,
        ]

    def _experiment(self, name: str, settings: dict[str, Any]) -> Recipe:
        start = Recipe()
        if "datasets" in settings:
            self._limited[name] = settings.pop("datasets")
        if settings.get("from") in METHODS:
            start = METHODS[settings.pop("from")]
        elif "from" in settings:
            target, _, cell = settings.pop("from").partition("/")
            require(target, [*METHODS, *TARGETS], "method or target")
            require(cell, cells := self._cells(target), f"cell of {target}")
            # An experiment has no control whose number of descriptors its MIFS must match.
            mifs = bool(cells[cell].mifs)
            start = cells[cell].but(calibrate=True, half_precision=False, mifs=mifs)
        if isinstance(settings.get("features"), list) and "channels" in settings:
            raise InputError("Give either several `features`, or `channels`.")
        recipe = complete(start.but(**settings), self.methods)
        learned_on = (each.learned_on for each in recipe.sources if each.learned_on)
        for dataset in (*self._limited.get(name, ()), *learned_on):
            require(dataset, self.datasets, "data set of this study")
        if not any(map(self.methods.learned, recipe.sources)) and (
            idle := LEARNING & set(settings)
        ):
            raise InputError(f"`{min(idle)}` needs a learned descriptor, such as lop.")
        return recipe


def _given(cells: Cells) -> Callable[[Any], Cells]:
    return lambda _: cells
