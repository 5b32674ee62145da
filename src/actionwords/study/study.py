"""The class `Study`, which holds the data sets, experiments and outputs that a user configured."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from actionwords.errors import InputError, require, within
from actionwords.papers import claims, headline
from actionwords.papers.headline import HEADLINE
from actionwords.papers.target import CLAIMS, EXPERIMENTS, PAGE, PLOT, SCALE, Cells, Target
from actionwords.papers.targets import PAPERS, TARGETS
from actionwords.recipes.methods import Methods
from actionwords.recipes.recipe import METHODS, METHODS_FOR_RECORDINGS, Recipe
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
    """Where a configuration came from: its settings as written, files and `--config` arguments.

    The `owner` is the file that names the study's data sets. The demo has no owner.
    """

    config: Mapping[str, Any]
    files: Sequence[Path]
    overrides: Sequence[str]
    owner: Path | None


class Study:
    """The user's checked configuration: data sets, experiments, and the outputs to build.

    A target is a table or figure that can be built. A goal is a target, a trained model or a file
    of exported vectors. A recipe holds all settings of one experiment.

    Attributes:
        seed: the random seed of folds and resampling.
        seeds: the random seeds of samples, codebooks and ConvISA networks.
        targets: all targets that can be built, by name.
        models: each model's data set and recipe, by the name of the model's file.
        groups: the goals that each name on the command line stands for, such as a paper's name.
        shown: the names of the targets that index.html shows, which are those that `all` builds.
        claims, claimed: the papers' claims to test, and the targets whose experiments test them.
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
        self._for_recordings: Cells = {}
        experiments, *grids = self._experiments(config["experiments"])
        targets = experiments, *grids, HEADLINE, *TARGETS.values(), *SUMMARIES
        self.targets = {target.name: target for target in targets}
        self._own = [target.name for target in (experiments, *grids)]

        self.check_precomputed(experiments)
        for dataset in (data for data in self.datasets.values() if data.source.recordings):
            for name, recipe in self.cells(experiments, dataset).items():
                with within(f"experiments: {name}"):
                    check_for_recordings(recipe, self.methods)
        self.models = {
            f"{dataset.name}-{name}": (dataset, recipe.but(splits="none"))
            for dataset in self.datasets.values()
            for name, recipe in self.cells(experiments, dataset).items()
        }
        if len(self.models) < sum(
            len(self.cells(experiments, data)) for data in self.datasets.values()
        ):
            raise InputError(
                "Two trained models would get the same file name, DATASET-EXPERIMENT, as when data "
                "set `a-b` has experiment `c` and data set `a` has experiment `b-c`. "
                "Rename one of those data sets or experiments."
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
        if chosen >= set(headline.TABLES):  # then all its scores are there anyway
            chosen.add(HEADLINE.name)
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
        """The names of all that can be built: tables, figures, models and exported vectors."""
        return [*self.targets, *(goal for folder in FOLDERS for goal in self.groups[folder])]

    def files(self, goal: str) -> list[str]:
        """List the paths under reports/ that building a table, figure, model or export writes."""
        names = self.targets[goal].file_names if goal in self.targets else [f"{goal}.npz"]
        return [f"reports/{self.name}/{name}" for name in names]

    def settings(self, target: Target) -> dict[str, Any]:
        """Give the user's settings for a table or figure, including those for its whole paper."""
        paper = self._settings.get(target.name.split("_")[0], {})
        usable = {key: paper[key] for key in paper if key in (*SCALE, *target.options, *GENERAL)}
        return usable | self._settings.get(target.name, {})

    def seeds_of(self, name: str) -> list[int]:
        """List the random seeds over which the scores of a table or figure are averaged.

        `name` is that of the table or figure, or of one of its cells, such as `lan_table1/lop`.
        """
        papers_seeds = self._settings.get(name.split("_")[0], {}).get("seeds", self.seeds)
        return list(self._settings.get(name.split("/")[0], {}).get("seeds", papers_seeds))

    def options(self, target: Target) -> dict[str, Any]:
        """Give the options of a table or figure, with defaults where the user has set none."""
        settings = self.settings(target)
        return {name: settings.get(name, default) for name, default in target.options.items()}

    def departures(self, target: Target) -> dict[str, list[Any]]:
        """Map each setting in which a table or figure departs from its paper to [ours, paper's]."""
        if target is HEADLINE:  # its settings are named TABLE/SETTING
            by_table = {table: self.departures(TARGETS[table]) for table in headline.TABLES}
            return {f"{t}/{name}": by_table[t][name] for t in by_table for name in by_table[t]}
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
        """Count the experiments that a table or figure shares with each other one in the report.

        The result maps the other's name to the count, and leaves out those that share none.
        """

        def scores(other: Target) -> set[tuple[str, Recipe]]:
            usable = other.name in TARGETS and other.needs == "scores"
            recipes = self.cells(other).values() if usable else ()
            return {(data.name, recipe) for data in self.datasets_of(other) for recipe in recipes}

        cells, others = scores(target), (name for name in self.shown if name != target.name)
        counts = {name: len(cells & scores(self.targets[name])) for name in others if cells}
        return {name: count for name, count in counts.items() if count}

    def datasets_of(self, target: Target) -> list[Dataset]:
        """List the data sets on which a table or figure is computed.

        These are the ones that the user names for it, else the paper's benchmarks if any are
        configured, else all. The papers' tables and figures leave out long recordings.
        """
        if target.needs == "nothing":
            return []
        if target is HEADLINE:
            used = [data for name in headline.TABLES for data in self.datasets_of(TARGETS[name])]
            return [dataset for dataset in self.datasets.values() if dataset in used]
        official = [
            name
            for name, dataset in self.datasets.items()
            if dataset.source.format in target.formats
        ]
        names = self.settings(target).get("datasets") or official or self.datasets
        datasets = [self.datasets[name] for name in names]
        return [
            dataset
            for dataset in datasets
            if not (target.name in TARGETS and dataset.source.recordings)
        ]

    def cells(self, target: Target, dataset: Dataset | None = None) -> Cells:
        """Give the settings of each experiment in a table or figure, by the experiment's name.

        A paper's experiments include any settings with which the user makes them cheaper to run,
        such as `max_descriptors_per_video`. With `dataset`, the user's own experiments that are
        limited to other data sets are left out, and a method takes the form that suits `dataset`.
        """
        cells = self._cells(target.name)
        if dataset and target is HEADLINE:
            tables = [t for t in headline.TABLES if dataset in self.datasets_of(TARGETS[t])]
            return {name: cells[name] for name in cells if headline.table_of(name) in tables}
        if dataset and target.name in self._own:
            elsewhere = [name for name, only in self._limited.items() if dataset.name not in only]
            cells = {name: recipe for name, recipe in cells.items() if name not in elsewhere}
            if dataset.source.recordings:
                cells = {name: self._for_recordings[name] for name in cells}
        return cells

    def _complete_cells(self, name: str) -> Cells:
        if name == HEADLINE.name:
            return headline.recipes(self._cells)
        if name not in TARGETS:
            return self.targets[name].cells({})
        target = TARGETS[name]
        scale = {name: value for name, value in self.settings(target).items() if name in SCALE}
        names = [dataset.name for dataset in self.datasets_of(target)]
        cells = target.cells({**self.options(target), "datasets": names})
        for name, recipe in cells.items():
            with within(f"{target.name}: {name}"):
                cells[name] = complete(recipe.but(**scale, calibrate=False), self.methods)
        return cells

    def needed_for(self, goal: str) -> list[Dataset]:
        """List the data sets that a requested output needs, including those under `learned_on`."""
        needed: Iterable[Dataset]
        if goal in ("claims", "index"):
            parts = self.shown if goal == "index" else [target.name for target in self.claimed]
            needed = [dataset for part in parts for dataset in self.needed_for(part)]
        else:
            if goal in self.targets:
                scored = self.datasets_of(self.targets[goal])
                targets = [self.targets[name] for name in self.sharing(goal) or [goal]]
                recipes = [
                    r
                    for t in targets
                    for d in scored
                    for r in self.cells(t, d).values()
                    if d in self.datasets_of(t)
                ]
            else:
                dataset, recipe = self.models[goal.partition("/")[2]]
                scored, recipes = [dataset], [recipe]
            names = {source.learned_on for recipe in recipes for source in recipe.sources}
            needed = [*scored, *(self.datasets[name] for name in names if name)]
        return [dataset for dataset in self.datasets.values() if dataset in needed]

    def sharing(self, goal: str) -> list[str]:
        """List the tables and figures that can share their tracking of the videos with `goal`.

        These are all that have the setting `share_passes`. The list is empty if `goal` lacks it.
        """
        names = [
            name
            for name, target in TARGETS.items()
            if target.needs == "scores" and self.settings(target).get("share_passes")
        ]
        return names if goal in names else []

    def can_run(self, recipe: Recipe, dataset: Dataset) -> bool:
        """Tell whether an experiment can run on a data set, whose features may be precomputed."""
        return not dataset.source.precomputed or all(
            source.features == dataset.source.precomputed
            and not (source.mifs or source.feature_options or self.methods.learned(source))
            for source in recipe.sources
            if self.methods.extractor(source).reads_frames
        )

    def check_precomputed(self, target: Target) -> None:
        """Raise an InputError if a table or figure cannot be computed on its data sets.

        That is so if it has no data set of clips, or if one of its experiments needs video frames
        where a data set has only precomputed features.
        """
        if target.needs != "nothing" and not self.datasets_of(target):
            raise InputError(
                f"{target.name} needs a data set of clips, and not of long recordings. "
                f"Add one under `datasets`, or leave {target.name} out."
            )
        for dataset in (data for data in self.datasets_of(target) if data.source.precomputed):
            for name, recipe in self.cells(target, dataset).items():
                if not self.can_run(recipe, dataset):
                    raise InputError(
                        f"In `{target.name}: {name}`: {dataset.name} has only precomputed "
                        f"features, so it needs `features: {dataset.source.precomputed}`, without "
                        "options, MIFS or learned descriptors."
                    )

    def _check_targets(self) -> None:
        """Check the names and the settings that the study gives under `targets`."""
        for name, settings in self._settings.items():
            with within(f"targets: {name}"):
                require(name, [*PAPERS, *TARGETS], "paper or target")
                targets = PAPERS.get(name) or [TARGETS[name]]
                known = {
                    *SCALE,
                    *GENERAL,
                    *(option for target in targets for option in target.options),
                }
                for key in settings:
                    require(key, sorted(known), f"setting of {name}")
                for dataset in settings.get("datasets", ()):
                    require(dataset, self.datasets, "data set of this study")
        for claim in claims.CLAIMS:
            if len({tuple(self.seeds_of(name)) for name in claim.targets}) > 1:
                raise InputError(
                    f"Under `targets`, give the same `seeds` to {' and '.join(claim.targets)}, or "
                    "give them for the whole paper. A claim of the paper compares the experiments "
                    "of these tables or figures seed by seed."
                )

    def _experiments(self, experiments: Mapping[str, Any]) -> list[Target]:
        """Make the table of the user's experiments, and a plot for each one that has a `grid`."""
        recipes: Cells = {}
        grids = []
        for name, given in experiments.items():
            settings = given or {}
            points = grid_points(name, settings.get("grid", {}))
            for cell, point in points.items():
                with within(f"experiments: {cell}"):
                    if cell in recipes:
                        raise InputError(
                            "A grid's combination has this name too. Rename the experiment."
                        )
                    recipes[cell] = self._experiment(cell, at_point(settings, point), METHODS)
                    self._for_recordings[cell] = self._experiment(
                        cell, at_point(settings, point), METHODS_FOR_RECORDINGS
                    )
            if "grid" in settings:
                of_grid = {cell: recipes[cell] for cell in points}
                values = [[cell, *map(shown, point.values())] for cell, point in points.items()]
                options = {"settings": list(settings["grid"]), "points": values}
                draw = "actionwords.figures.grid:grid"
                grids.append(Target(f"grid_{name}", name, PLOT, draw, (), _given(of_grid), options))
        draw = "actionwords.figures.experiments:experiments"
        return [
            Target("experiments", "Experiments", EXPERIMENTS, draw, (), _given(recipes)),
            *grids,
        ]

    def _experiment(self, name: str, settings: dict[str, Any], methods: Cells) -> Recipe:
        """Combine an experiment's own settings with those of the method that it starts `from`."""
        start = Recipe()
        if "datasets" in settings:
            self._limited[name] = settings.pop("datasets")
        if settings.get("from") in methods:
            start = methods[settings.pop("from")]
        elif "from" in settings:
            target, _, cell = settings.pop("from").partition("/")
            require(target, [*methods, *TARGETS], "method or target")
            require(cell, cells := self._cells(target), f"cell of {target}")
            # An experiment has no control whose number of descriptors its MIFS must match.
            mifs = bool(cells[cell].mifs)
            start = cells[cell].but(calibrate=True, half_precision=False, mifs=mifs)
        if isinstance(settings.get("features"), list) and "channels" in settings:
            raise InputError(
                "Give either several `features`, or `channels`. Both list the feature extractors "
                "to combine, so remove one of the two settings."
            )
        recipe = complete(start.but(**settings), self.methods)
        learned_on = (source.learned_on for source in recipe.sources if source.learned_on)
        for dataset in (*self._limited.get(name, ()), *learned_on):
            require(dataset, self.datasets, "data set of this study")
        if not any(map(self.methods.learned, recipe.sources)) and (
            idle := LEARNING & set(settings)
        ):
            raise InputError(
                f"`{min(idle)}` needs a learned descriptor, such as lop. "
                "Add one under `descriptors`, or remove that setting."
            )
        return recipe


def _given(cells: Cells) -> Callable[[Any], Cells]:
    return lambda _: cells
