"""The largest station that a file may describe."""

MAX_WORKERS = 60  # zones count too: a set of them all is the bits of one integer
MAX_TASKS = 1000
MAX_WAYS = 10_000  # of all tasks together
MAX_SPEEDS = 8
MAX_SKILLS = 30
MAX_PROFILES = 12
MAX_PRODUCTS_AT_ONCE = 8
MAX_SPREAD = 1.5
MAX_REWORK = 0.9
