"""Which seeds the soak runs. `make soak-long` asks for more, and for fresh ones."""

import os


def seeds(variable, default):
    first = int(os.environ.get("GOALWARD_FIRST_SEED", "0"))
    return range(first, first + int(os.environ.get(variable, default)))
