"""The paper's rewards and episodes, and our readings of what it leaves open about them."""

from typing import Annotated, Literal

from pydantic import Field

from cellwright.core.cell import AnyCase, FileModel
from cellwright.core.fields import Switch
from cellwright.core.quantities import Duration

Reward = Annotated[float, Field(ge=-1000, le=1000)]


class PaperSettings(FileModel):
    penalties: Switch = False  # in place of the safety layer
    episode: Annotated[Duration, Field(ge=1)] = 1800.0
    wake_after: Annotated[Duration, Field(ge=0.1)] | None = None  # of silence, in training with penalties
    reward_delivery: Reward = 5.0
    reward_drop: Reward = 2.0
    reward_pick: Reward = 1.0
    reward_stopover: Reward = -1.0
    reward_blocking: Reward = -3.0
    reward_collision: Reward = -5.0
    reward_impossible: Reward = -1.0  # not in the paper's table
    stopover: Annotated[Literal["no_job", "moves_on"], AnyCase] = "no_job"
    blocking: Annotated[Literal["request", "job"], AnyCase] = "request"
