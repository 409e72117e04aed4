"""The settings of Q-learning. Loads no JAX, so that mistakes are reported at once."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from cellwright.core.cell import AnyCase, FileModel
from cellwright.core.errors import InputError
from cellwright.core.fields import Count, Share, Switch, read_count
from cellwright.core.quantities import Duration
from cellwright.policy.agents import Activation

MOST_LAYERS, MOST_UNITS = 6, 512


def _read_layers(value: object) -> tuple[int, ...]:
    listed = value if isinstance(value, list | tuple) else re.findall(r"[^\s,\[\]()]+", str(value))
    layers = tuple(map(read_count, listed))
    if not 1 <= len(layers) <= MOST_LAYERS or max(layers) > MOST_UNITS:
        message = f"there must be 1 to {MOST_LAYERS} layers, each of at most {MOST_UNITS} units"
        raise InputError(message, "Write it like 64,64", value=value)
    return layers


class QSettings(FileModel):
    """What every Q-learner has."""

    episodes: Count = 2500  # the budget, unless a time or steps are given
    instances: Annotated[Count, Field(le=1024)] = 128
    discount: Annotated[Share, Field(gt=0, lt=1)] = 0.995
    time_unit: Annotated[Duration, Field(gt=0)] = 1.0  # of d in discount ** (1 + d)
    exploration_start: Share = 1.0
    exploration_end: Share = 0.01
    exploration_span: Share = 0.5  # of the budget
    learning_rate: Annotated[Share, Field(gt=0)] = 0.002
    learning_rate_end: Share = 0.02  # of the first, at the end of the budget
    replay_size: Count = 100_000  # for each agent
    replay_ratio: Annotated[float, Field(gt=0, le=64)] = 2.0  # how often a transition is drawn, on average
    batch: Annotated[Count, Field(le=4096)] = 128


class DqnSettings(QSettings):
    layers: Annotated[tuple[int, ...], BeforeValidator(_read_layers)] = (64, 64)
    activation: Annotated[Activation, AnyCase] = "relu"
    optimiser: Annotated[Literal["adam", "rmsprop", "sgd"], AnyCase] = "adam"
    loss: Annotated[Literal["squared", "huber"], AnyCase] = "squared"
    target_every: Count = 50  # updates
    double: Switch = False  # the prediction network picks the next action, and the target network values it
