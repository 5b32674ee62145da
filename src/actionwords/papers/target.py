"""The definition of a target: a table or figure, with its experiments and drawing function."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from actionwords.recipes.recipe import Recipe

Options = Mapping[str, Any]
#: The recipes that a target scores, by name. Each is one cell of a table or one point of a plot.
Cells = dict[str, Recipe]

#: The files that each kind of target writes, as endings to the target's name or as whole names.
TABLE, DRAWING = (".csv", ".md", ".tex"), (".pdf", ".png", ".md", ".tex")
PLOT = (*DRAWING, ".csv")
WIDE_PLOT = (*PLOT, "_narrow.png")  # a plot of two columns has a second layout, for phones
CLAIMS = (".csv", ".md", ".pdf", ".png", "_narrow.png", "_details.csv", "_scores.csv")
PAGE = (".html",)
EXPERIMENTS = (
    ".csv",
    ".md",
    "_differences.csv",
    "_empty.csv",
    "_classes.csv",
    "_choices.csv",
    "_verdicts.csv",
    "_agreement.csv",
    "_recordings.csv",
    "predictions.csv",
)

#: The recipe settings that a study may override for all cells of a target, mostly to scale it down.
SCALE = ("max_descriptors_per_video", "codebook_samples", "half_precision", "vocabulary", "C")


@dataclass(frozen=True)
class Target:
    """A table, figure or report that a user can ask for by name.

    Attributes:
        files: the files that it writes. An entry that begins with `.` or `_` is appended to the
            target's name, and any other entry is a whole file name.
        draw: the `module:function` that turns the target's Results into the content of its files.
        formats: the data sets that the paper used for this table or figure, each named by the
            `format` that reads it, such as "hmdb51".
        cells: a function from the target's options to the recipe (all settings) of each of its
            experiments, by the experiment's name.
        options: the target's own settings, with the paper's values.
        needs: what must be computed before it is drawn: the experiments' "scores", the encoders'
            "timings", the learned ConvISA "networks", or "nothing", in which case it needs no data
            set.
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
        """The full names of the files that this table, figure or report writes."""
        return [self.name * (ending[0] in "._") + ending for ending in self.files]

    @property
    def encodes(self) -> bool:
        """Whether building this table or figure involves encoding features.

        Only then is it affected by the settings listed in SCALE, such as
        `max_descriptors_per_video`, with which a user can make the papers' experiments cheaper to
        run.
        """
        return self.needs in ("scores", "timings")
