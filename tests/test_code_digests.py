import pytest

from actionwords.home import PACKAGE
from actionwords.revisions import code_digests
from actionwords.revisions.code_digests import own_digest


def digests_differ(folder, template):
    files = [folder / "one.py", folder / "two.py"]
    for number, file in enumerate(files):
        file.write_text(template.format(number))
    return own_digest(files[0]) != own_digest(files[1])


@pytest.mark.parametrize(
    "template",
    [
        "raise ValueError('{}')",
        "raise argparse.ArgumentTypeError('{}') from None",
        "error = InputError('{}')",
        "errors = [InputError.listing('{}', items)]",
        "print('{}')",
        "print('{}', file=sys.stderr)",
        "warnings.warn('{}')",
    ],
)
def test_the_text_of_a_message_does_not_enter_a_digest(tmp_path, template):
    assert not digests_differ(tmp_path, template)


@pytest.mark.parametrize(
    "template",
    [
        "loss = MeanSquaredError({})",
        "loss = metrics.reconstructionError(x, {})",
        "table.print({})",
        "model.warn({})",
        "print({}, file=results)",
    ],
)
def test_a_call_that_is_only_named_like_a_message_enters_a_digest(tmp_path, template):
    assert digests_differ(tmp_path, template)


def test_cached_digests_equal_parsed_ones_and_a_damaged_cache_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    load, file = code_digests._parsed_package.__wrapped__, PACKAGE / "stages/pool.py"
    code, imported = code_digests._parse_source(file, file.read_bytes())
    expected = [code, [str(path.relative_to(PACKAGE)) for path in imported]]
    assert list(load()["stages/pool.py"]) == expected
    assert list(load()["stages/pool.py"]) == expected
    [stored] = tmp_path.rglob("*.json")
    stored.write_text(stored.read_text().replace(code, "0" * 16))
    assert list(load()["stages/pool.py"]) == expected
