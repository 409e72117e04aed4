"""The assembly station as a kind of cell."""

from pathlib import Path

from cellwright.assembly.model import AssemblyCell
from cellwright.core.kind import Kind, Metric

ASSEMBLY = Kind(
    schema=AssemblyCell,
    bench=lambda cell: None,
    metric=Metric("cycle_time_s", "Cycle time", "s", False, "lower_bound_s", "Lower bound"),
    examples=Path(__file__).parent / "examples",
)
