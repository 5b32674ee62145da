"""A target: some recipes, and the function that shows their scores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from actionwords.recipes.recipe import Recipe

Options = Mapping[str, Any]
Cells = dict[str, Recipe]

TABLE, DRAWING = (".csv", ".md", ".tex"), (".pdf", ".png", ".md", ".tex")
PLOT = (*DRAWING, ".csv")
CLAIMS, PAGE = (".csv", ".md", "_details.csv", "_scores.csv"), (".html",)
EXPERIMENTS = (
    ".csv",
    ".md",
    "_differences.csv",
    "_empty.csv",
    "_classes.csv",
    "_choices.csv",
    "predictions.csv",
)

#: Settings of a recipe that a study may give for all the cells of a target.
SCALE = ("max_descriptors_per_video", "codebook_samples", "half_precision", "vocabulary", "C")


@dataclass(frozen=True)
class Target:
    """A table or a figure.

    Attributes:
        files: the endings that its files add to its name, or whole names.
        draw: a reference to its function, from Results to the contents of those files.
        formats: the data sets that the paper used for it.
        cells: its recipes by name, given the options.
        options: its own settings, at the paper's values.
        needs: "scores" of the cells, one of the EXHIBITS, or "nothing", not even a data set.
    """

    name: str
    title: str
    files: Sequence[str]
    draw: str
    formats: Sequence[str] = ()
    cells: Callable[[Options], Cells] = lambda _: {}
    options: Options = field(default_factory=dict)
    needs: str = "scores"

    @property
    def file_names(self) -> list[str]:
        """Those of its files."""
        return [self.name * (each[0] in "._") + each for each in self.files]

    @property
    def encodes(self) -> bool:
        """Whether its cells reach a codebook, so that the settings in SCALE matter."""
        return self.needs in ("scores", "timings")
