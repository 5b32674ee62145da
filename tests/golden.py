"""Keep the revision numbers honest. Run `python tests/golden.py` after any change to the library.

If every case in golden_cases.py still gives its recorded output, this script enters the source
files' new digests in revisions.json, and no user's result is computed again. Otherwise it names
the cases that differ. Either mend the code, or name the stages and methods that now compute
something else, such as "encoder fv": each then gets a new revision and new recorded outputs.
"""

import argparse
import json
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from golden_cases import CASES, CODE

from actionwords.home import PACKAGE
from actionwords.model.edits import APPLYING, applying_digests
from actionwords.revisions import shipped as revisions
from actionwords.revisions.code_digests import source_digests
from actionwords.revisions.components import source_file

GOLDEN = Path(__file__).with_name("golden.json")


def table(raised=()):
    """Build what revisions.json should hold, with a higher number for each name in `raised`."""
    before = revisions.shipped()["revisions"]
    files = {name: source_file(reference) for name, reference in CODE.items()}
    digests = {
        path: found for file in files.values() for path, found in source_digests(file).items()
    }
    for kind in APPLYING:
        digests |= {Path(file): found for file, found in applying_digests(kind).items()}
    return {
        "revisions": {
            name: {
                "revision": before.get(name, {"revision": 1})["revision"] + (name in raised),
                "file": file.relative_to(PACKAGE).as_posix(),
            }
            for name, file in files.items()
        },
        "files": {
            path.relative_to(PACKAGE).as_posix(): digests[path][:8] for path in sorted(digests)
        },
    }


def summary(arrays):
    """Summarise each array by six numbers, which move little if a few rows come or go.

    Four describe the set of rows: their number, their size, and two mixtures of their mean. Two
    describe the order of the rows: how far neighbouring rows lie apart, and how the rows drift
    from first to last.
    """
    values = []
    for name in sorted(arrays):
        rows = np.atleast_1d(arrays[name]).astype(float)
        rows = rows.reshape(len(rows), -1)
        size = np.sqrt(np.mean(rows**2)) + 1e-9
        mixing = np.cos(np.outer([1, 2.3], np.arange(rows.shape[1]) ** 2)) / rows.shape[1] ** 0.5
        centred = rows - rows.mean(axis=0)
        spread = np.abs(centred).mean() + 1e-3 * size
        roughness = np.abs(np.diff(rows, axis=0)).sum() / rows.size / spread
        drift = np.linspace(-1, 1, len(rows)) @ centred @ mixing[0] / len(rows) / spread
        mixtures = mixing @ rows.mean(axis=0) / size
        values += [np.log(len(rows)), np.log(size), *mixtures, roughness / 4, drift / 4]
    return np.round(values, 4).tolist()


def outputs(cases=CASES):
    """Run some cases. By name: what the output is `of`, its `summary`, and the `tolerance`."""
    found = {}
    for case in cases:
        with TemporaryDirectory() as folder, redirect_stdout(StringIO()):
            for name, arrays, tolerance, of in case(Path(folder)):
                found[name] = {"of": of, "summary": summary(arrays), "tolerance": tolerance}
    return found


def differing(now, golden):
    """List the names whose outputs have changed although their revision, or their key, has not."""

    def close(a, b, tolerance):
        return len(a) == len(b) and np.allclose(a, b, 0, tolerance)

    return [
        name
        for name, output in now.items()
        if output["of"] == golden.get(name, {}).get("of")
        if not close(output["summary"], golden[name]["summary"], output["tolerance"])
    ]


def _lines(entries):
    """Format a mapping as JSON with one entry on each line, so that a change has a short diff."""
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    return "{\n" + ",\n".join(lines) + "\n}"


def write_table(content):
    parts = (f'"{name}": {_lines(part)}' for name, part in content.items())
    revisions.TABLE.write_text("{\n" + ",\n".join(parts) + "\n}\n")
    revisions.shipped.cache_clear()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raised", nargs="*", metavar="NAME", help="gets a new revision")
    parser.add_argument(
        "--unchecked", action="store_true", help="for a trial: enter the digests and run no case"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.raised) - CODE.keys():
        sys.exit(f"Nothing with a revision is called {', '.join(unknown)}.")
    before, golden = revisions.shipped(), json.loads(GOLDEN.read_text())
    write_table(table(arguments.raised))
    if arguments.unchecked:
        return
    try:
        if names := differing(now := outputs(), golden):
            sys.exit(
                f"These compute something else, and so need a new revision: {'; '.join(names)}"
            )
    except BaseException:
        write_table(before)
        raise
    # An output that still holds stays as first recorded, so that small changes cannot add up.
    same = {name: old for name, old in golden.items() if old["of"] == now.get(name, {}).get("of")}
    GOLDEN.write_text(_lines(now | same) + "\n")


if __name__ == "__main__":
    main()
