"""How large a line may be. The kernel's records have room for this much."""

MAX_STATIONS = 256  # a conveyor counts twice
MAX_GANTRIES = 32
MAX_HANDS = 62  # a gantry with fixed gripper roles counts twice
MAX_STEPS = 128
MAX_PART_TYPES = 32
MAX_SLOTS = 2048  # places for parts, in all stations together
MAX_VISITS = 4096
MAX_LEGS = 2048
MAX_TARGETS = 16_384  # of all legs together
MAX_PRIORITIES = 1000
