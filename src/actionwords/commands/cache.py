"""The command `actionwords cache`, which describes or empties the cache of recordings' features."""

from actionwords.model.cache import FOLDER_VARIABLE, LIMIT_VARIABLE, Cache
from actionwords.support.wording import counted


def cache(clear: bool) -> None:
    """Print the feature cache's folder, disk use and disk limit. With `clear`, empty it first."""
    store = Cache()
    if clear:
        size_before = sum(store.sizes().values())
        store.shrink(0)
        print(f"Deleted {_size(size_before - sum(store.sizes().values()))}.")
    sizes = store.sizes()
    print(f"Place: {store.folder}")
    print(f"Size:  {_size(sum(sizes.values()))} in {counted(len(sizes), 'file')}")
    print(f"Limit: {_size(store.limit)}. Above it, the least recently used files are deleted.")
    if clear and sizes:
        print("The remaining files are under an hour old, and a command may still be writing them.")
    print(
        "\n`detect` and `show` keep what they extract here, so that no recording is tracked twice."
        f"\nThe environment variables {FOLDER_VARIABLE} and {LIMIT_VARIABLE} change the place and "
        "the limit.\n`actionwords cache --clear` empties the cache. No model or result is lost."
    )


def _size(size: int) -> str:
    """Write a number of bytes as megabytes or gigabytes."""
    return f"{size / 1e6:.1f} MB" if size < 1e9 else f"{size / 1e9:,.1f} GB"
