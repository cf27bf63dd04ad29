"""Run all 1,112,064 scalar values through every op that depends on Unicode, and compare with Linux.

    nox -s unicode -- 2.22

It takes one release of each set of tables, or those of the TensorFlow versions that are given.
"""

import sys

from trials.every_character import (
    EVERY,
    RELEASES,
    characters,
    differing,
    mixtures,
    on_linux,
    on_windows,
    patterns,
)

from oplink.cache.store import Cache
from oplink.catalog.hosts import version_key

AT_ONCE, MIXTURES = 1 << 18, 50_000


def faults(minor, cache):
    with cache.scratch() as work:
        sides = on_linux(minor, cache), on_windows(minor, work, cache)
        regexes = patterns(sides[1])
        for at in range(0, len(EVERY), AT_ONCE):
            names = differing(*sides, characters(EVERY[at : at + AT_ONCE], regexes))
            yield from (f"{name}, from U+{EVERY[at]:04X}" for name in names)
        later = version_key(minor) >= version_key("2.20")
        yield from differing(*sides, mixtures(1, MIXTURES, maps_decomposed=later))


if __name__ == "__main__":
    failed = False
    for minor in sys.argv[1:] or RELEASES:
        found = list(faults(minor, Cache()))
        print(f"{minor}: {'differs in ' + '; '.join(found) if found else 'equal'}", flush=True)
        failed |= bool(found)
    sys.exit(failed)
