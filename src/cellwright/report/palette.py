"""The report's colours. They differ in lightness too, for colour-blind readers and for grey print."""

from cellwright.core.sections import Tone

INK = "#1d2733"
MUTED = "#566270"
RULE = "#dde2e7"
FONT = '"Segoe UI", system-ui, Helvetica, Arial, sans-serif'

TONES = {
    Tone.PRODUCTIVE: "#1b6ca8",
    Tone.SUPPORTING: "#a5d2ee",
    Tone.PREPARING: "#8c62b5",
    Tone.WASTED: "#e9a820",
    Tone.UNDERUSED: "#f8e3b0",
    Tone.IDLE: "#eceff2",
    Tone.FAULT: "#8f2508",
}

# Okabe and Ito's set, less its yellow, which is faint on white.
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")

# Neighbours on a rail never cross, so they only need to differ from each other and from the bands.
MOVERS = (INK, "#c25400", "#00795a")

# Light, since a part has a dark outline and a count may stand on them.
_PART_TYPES = ("#ffffff", "#3ecf9a", "#ff8fb8", "#f5e642", "#ff8a4c", "#9fa8ff", "#a9adb3")
_GOLDEN_ANGLE = 137.5  # keeps any number of hues apart


def part_type(index: int) -> str:
    if index < len(_PART_TYPES):
        return _PART_TYPES[index]
    return f"hsl({index * _GOLDEN_ANGLE % 360:.0f}, 70%, {(60, 78)[index % 2]}%)"


# Light, since names stand on them.
_GROUPS = ("#eceff2", "#d9c6ee", "#ffffff", "#a5d2ee", "#fbd38d", "#a8e0c5", "#f7bfd4", "#e9e58f")


def group(index: int) -> str:
    return _GROUPS[index] if index < len(_GROUPS) else f"hsl({index * _GOLDEN_ANGLE % 360:.0f}, 60%, 80%)"
