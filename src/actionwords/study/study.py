"""A study: the data sets, experiments and targets of one configuration file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from actionwords.errors import InputError
from actionwords.study import claims
from actionwords.study.dataset import Dataset
from actionwords.study.job import Memo
from actionwords.study.methods import Methods, require
from actionwords.study.papers import PAPERS, TARGETS
from actionwords.study.recipe import Recipe
from actionwords.study.sources import CAP, read_dataset
from actionwords.study.target import CLAIMS, EXPERIMENTS, PAGE, SCALE, Cells, Target

GENERAL = ("datasets", "share_passes")  # settings of every target
LEARNING = {"descriptor_options", "training_volumes", "learned_on"}
MODELS = "models/"

SUMMARIES = [
    Target("claims", "Claims", CLAIMS, "actionwords.figures.claims:claims"),
    Target("index", "The report", PAGE, ""),
]


class Origin(NamedTuple):
    """How a study was given: as written, in which files, and with which `--config` arguments."""

    config: Mapping[str, Any]
    files: Sequence[Path]
    overrides: Sequence[str]


class Study:
    """A configuration that fits the schema, checked for meaning too.

    Attributes:
        targets: all that can be built, by name.
        models: the data set and recipe of each, by the name of its file.
        groups: the names of those that a paper's or a target's name stands for.
        shown: the names of those that index.html shows, and so that `all` builds.
        claims, claimed: the claims that it tests, and the targets whose cells test them.
    """

    def __init__(self, config: Mapping[str, Any], origin: Origin) -> None:
        self.origin, self._once = origin, Memo()
        self.name: str = config["study"]
        self.seed: int = config.get("seed", 0)
        self.methods = Methods(map(Path, config.get("plugins", ())))
        experiments = config.get("experiments") or {"baseline": {}}
        dense = bool(config.get("papers")) or any(
            (each or {}).get("features") != "stip" for each in experiments.values()
        )
        shared = {CAP: config[CAP]} if CAP in config else {}
        self.datasets: dict[str, Dataset] = {}
        for name, settings in config["datasets"].items():
            with within(f"datasets: {name}"):
                self.datasets[name] = read_dataset(name, {**shared, **settings}, self.seed, dense)
        self._settings = config.get("targets", {})
        self._check_targets()

        recipes = {name: self._experiment(name, each or {}) for name, each in experiments.items()}
        self._limited = {
            name: each["datasets"]
            for name, each in experiments.items()
            if each and "datasets" in each
        }
        draw = "actionwords.figures.experiments:experiments"
        own = Target("experiments", "Experiments", EXPERIMENTS, draw, cells=lambda _: recipes)
        self.targets = {each.name: each for each in (own, *TARGETS.values(), *SUMMARIES)}

        self.check_precomputed(own)
        self.models = {
            f"{dataset.name}-{name}": (dataset, recipe.but(splits="none"))
            for dataset in self.datasets.values()
            for name, recipe in self.cells(own, dataset).items()
        }
        if len(self.models) < sum(len(self.cells(own, each)) for each in self.datasets.values()):
            raise InputError(
                "Two models would have one name, data set-experiment. Use fewer hyphens."
            )
        self.groups = {name: [name] for name in self.targets}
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
        chosen = {own.name, *asked, *["claims"] * bool(tested)} - {"index"}
        self.shown = [name for name in self.targets if name in chosen]
        for name in self.shown:  # any other is checked when it is asked for
            self.cells(self.targets[name])
        self.groups |= {"models": [MODELS + name for name in self.models]}

    @property
    def goals(self) -> list[str]:
        """All that can be built: targets and models."""
        return [*self.targets, *self.groups["models"]]

    def files(self, goal: str) -> list[str]:
        """Those that a goal writes."""
        endings = [".npz"] if goal.startswith(MODELS) else self.targets[goal].files
        return [f"reports/{self.name}/{goal}{ending}" for ending in endings]

    def settings(self, target: Target) -> dict[str, Any]:
        """What the study sets for a target, or for all of its paper."""
        paper = self._settings.get(target.name.split("_")[0], {})
        usable = {key: paper[key] for key in paper if key in (*SCALE, *target.options, *GENERAL)}
        return usable | self._settings.get(target.name, {})

    def options(self, target: Target) -> dict[str, Any]:
        """A target's own settings."""
        settings = self.settings(target)
        return {name: settings.get(name, default) for name, default in target.options.items()}

    def departures(self, target: Target) -> dict[str, list[Any]]:
        """The settings that are not the paper's, each with our value and the paper's."""
        if not self.cells(target):
            return {}
        paper = dict(target.options)
        if target.encodes:
            paper |= {"C": Recipe.C, "codebook_samples": None}
        ours = self.settings(target)
        return {
            name: [ours[name], paper[name]]
            for name in paper
            if ours.get(name, paper[name]) != paper[name]
        }

    def datasets_of(self, target: Target) -> list[Dataset]:
        """Those that the study names for it; else those that the paper used; else all."""
        if target.needs == "nothing":
            return []
        official = [
            name for name, each in self.datasets.items() if each.source.format in target.formats
        ]
        names = self.settings(target).get("datasets") or official or self.datasets
        return [self.datasets[name] for name in names]

    def cells(self, target: Target, dataset: Dataset | None = None) -> Cells:
        """A target's recipes at the study's scale; with a data set, those that run on it."""
        cells = self._once(target.name, lambda: self._cells(target))
        if dataset and target.name == "experiments":
            elsewhere = [name for name, only in self._limited.items() if dataset.name not in only]
            cells = {name: recipe for name, recipe in cells.items() if name not in elsewhere}
        return cells

    def _cells(self, target: Target) -> Cells:
        scale = {name: value for name, value in self.settings(target).items() if name in SCALE}
        names = [each.name for each in self.datasets_of(target)]
        cells = target.cells({**self.options(target), "datasets": names})
        for name, recipe in cells.items():
            with within(f"{target.name}: {name}"):
                cells[name] = self.methods.complete(recipe.but(**scale))
        return cells

    def company(self, target: Target, dataset: Dataset) -> list[Recipe]:
        """The recipes that share their tracking passes over a data set with a target's."""
        targets = [each for each in self._sharing(target) if dataset in self.datasets_of(each)]
        return [recipe for each in targets for recipe in self.cells(each, dataset).values()]

    def needed_for(self, goal: str) -> list[Dataset]:
        """A goal's data sets, and those that its company's descriptors are learned on."""
        needed: Iterable[Dataset]
        if goal.startswith(MODELS):
            dataset, recipe = self.models[goal.removeprefix(MODELS)]
            needed = [dataset, self.datasets[recipe.learned_on or dataset.name]]
        elif goal in ("claims", "index"):
            parts = self.shown if goal == "index" else [target.name for target in self.claimed]
            needed = [dataset for part in parts for dataset in self.needed_for(part)]
        else:
            own = self.datasets_of(target := self.targets[goal])
            names = [recipe.learned_on for each in own for recipe in self.company(target, each)]
            needed = [*own, *(self.datasets[name] for name in names if name)]
        return [dataset for dataset in self.datasets.values() if dataset in needed]

    def _sharing(self, target: Target) -> list[Target]:
        sharing = [
            t
            for t in TARGETS.values()
            if t.needs == "scores" and self.settings(t).get("share_passes")
        ]
        return sharing if target in sharing else [target]

    def can_run(self, recipe: Recipe, dataset: Dataset) -> bool:
        """False if the recipe needs more than a data set's files of features hold."""
        if not dataset.source.precomputed:
            return True
        needs_video = recipe.mifs or recipe.feature_options or self.methods.learned(recipe)
        return recipe.features == dataset.source.precomputed and not needs_video

    def check_precomputed(self, target: Target) -> None:
        """Refuse cells that cannot run."""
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
                for dataset in settings.get("datasets", ()):
                    require(dataset, self.datasets, "data set of this study")

    def _experiment(self, name: str, given: Mapping[str, Any]) -> Recipe:
        settings, start = dict(given), Recipe()
        with within(f"experiments: {name}"):
            for dataset in settings.pop("datasets", ()):
                require(dataset, self.datasets, "data set of this study")
            if "learned_on" in settings:
                require(settings["learned_on"], self.datasets, "data set of this study")
            if "from" in settings:
                target, _, cell = settings.pop("from").partition("/")
                require(target, TARGETS, "target")
                cells = self.cells(TARGETS[target])
                require(cell, cells, f"cell of {target}")
                start = cells[cell]
            recipe = self.methods.complete(start.but(**settings))
            if not self.methods.learned(recipe) and (idle := LEARNING & settings.keys()):
                raise InputError(f"`{min(idle)}` needs a learned descriptor, such as lop.")
            return recipe


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say where in the study an error lies."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In `{place}`: {error}") from None
