"""What a learned policy sees. A policy file records these names: add features, never redefine one.

Times are in cycles (seconds a part at the upper bound), so that slow and fast lines look alike. Downstream is
the way along the rail in which a gantry mostly carries its parts.
"""

from enum import IntEnum, auto

MAX_STATION_ROWS = 32
STAGES_BEFORE, STAGES_SEEN = 2, 8  # counted from the first stage that the gantry serves


class Row(IntEnum):
    """A station. Pick, drop and wait are rows too, with the features of the station at hand."""

    IS_PICK = 0
    IS_DROP = auto()
    IS_WAIT = auto()
    IS_HERE = auto()
    SIGNED_TRAVEL = auto()
    TRAVEL = auto()
    PLACE_IN_REACH = auto()
    PLACE_ON_ROUTE = auto()
    I_ONLY_PICK = auto()
    I_ONLY_DROP = auto()
    HAS_ROOM = auto()
    READY = auto()
    DOWN = auto()
    DOWN_FOR = auto()
    TIME_LEFT = auto()
    WAIT_ON_ARRIVAL = auto()
    WORK_TIME = auto()
    HOLDING_PART_FOR = auto()
    COULD_PICK = auto()
    MAY_DROP = auto()
    HAS_WAY_ON = auto()
    LAG_BEHIND_PARALLEL = auto()
    NEIGHBOUR_IN_WAY = auto()
    NEIGHBOUR_BOUND_HERE = auto()
    IS_STORAGE = auto()
    IS_INSPECTION = auto()
    IS_SCRAP_EXIT = auto()
    FILL = auto()  # these two only where several parts fit
    NEARLY_FULL = auto()
    BATCH_OPEN = auto()
    SET_UP_DUE = auto()
    PART_LEAVES_ROUTE = auto()
    DOWNSTREAM_TRAVEL = auto()
    DOWNSTREAM_PLACE = auto()
    HANDLING = auto()
    UTILISATION = auto()
    MORE_READY = auto()
    SUPPLY_DUE = auto()
    NEXT_TRAVEL = auto()  # "next" is where the gantry could take a part from here
    NEXT_WAIT = auto()
    NEXT_WITH_ROOM = auto()
    NEXT_READY = auto()
    NEXT_DOWN = auto()
    NEXT_ONLY_DROP = auto()
    BESIDE_WITH_ROOM = auto()  # these are about whole stages
    BESIDE_READY = auto()
    BEFORE_READY = auto()
    BEFORE_TIME_LEFT = auto()
    AFTER_TIME_LEFT = auto()
    LATER_WITH_ROOM = auto()
    LATER_READY = auto()
    LATER_TIME_LEFT = auto()
    NEIGHBOUR_BRINGS_PART = auto()
    NEIGHBOUR_CAN_TAKE = auto()
    NEIGHBOUR_NEARNESS = auto()
    BLOCKED_FOR = auto()


class Own(IntEnum):
    DOUBLE_GRIPPER = 0
    HOLDS_ONE = auto()
    FULL = auto()
    PLACE_IN_REACH = auto()
    JUST_PICKED = auto()
    JUST_DROPPED = auto()
    JUST_MOVED = auto()
    FIXED_ROLES = auto()
    HOLDS_FINISHED = auto()
    HOLDS_TWO_ALIKE = auto()
    DOWNSTREAM_PLACE = auto()
    HANDLING = auto()
    SPAN = auto()
    CLEARANCE = auto()
    WORKLOAD = auto()
    STAGES_SERVED = auto()


class Neighbour(IntEnum):
    EXISTS = 0
    GAP = auto()
    CLAIM_GAP = auto()
    CLAIM_IN_MY_REACH = auto()
    MOVING = auto()
    QUEUING = auto()
    PICKING = auto()
    DROPPING = auto()
    BUSY_FOR = auto()
    HOLDS_ONE = auto()
    FULL = auto()
    BROKEN = auto()


class Partner(IntEnum):
    """More about the neighbours upstream and downstream."""

    DOUBLE_GRIPPER = 0
    WORKLOAD = auto()
    NEEDS_TO_COME = auto()  # it holds a part for a station that both reach


class Stage(IntEnum):
    SHARE_WITH_ROOM = 0
    SHARE_READY = auto()
    SHARE_DOWN = auto()
    LEAST_TIME_LEFT = auto()
    MOST_TIME_LEFT = auto()
    PARTS_I_BRING = auto()
    PARTS_NEIGHBOURS_BRING = auto()
    BUFFER_FILL = auto()
    UTILISATION = auto()
    SHARE_OF_ONE = auto()


def _names(prefix: str, *kinds: type[IntEnum]) -> list[str]:
    return [f"{prefix}{feature.name.lower()}" for kind in kinds for feature in kind]


ROW_FEATURES = tuple(_names("", Row))
CONTEXT_FEATURES = (
    *_names("own.", Own),
    *(name for side in ("lower.", "upper.") for name in _names(side, Neighbour)),
    *(name for side in ("upstream.", "downstream.") for name in _names(side, Neighbour, Partner)),
    *(name for n in range(STAGES_SEEN) for name in _names(f"stage{n - STAGES_BEFORE:+}.", Stage)),
)
