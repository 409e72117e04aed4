"""The policy file: safetensors arrays, and versioned JSON that names the cell that it was made for."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ValidationError

from cellwright.core.errors import InputError
from cellwright.core.files import replacing
from cellwright.core.kind import GENERAL
from cellwright.core.process import BuiltIn, Features
from cellwright.policy.agents import Activation, Agents
from cellwright.policy.network import Network, Weights

FORMAT_VERSION = 1
METADATA_KEY = "cellwright"
MAX_FILE_BYTES = 100_000_000


class _Header(BaseModel):
    format_version: int
    holds: Literal["network", "rule", "agents"]
    rule: str = ""
    plan: tuple[tuple[str | int, ...], ...] = ()
    context_features: tuple[str, ...] = ()
    row_features: tuple[str, ...] = ()
    activation: Activation = "relu"
    layout: dict[str, str] = {}
    research_only: bool = False
    weights_sha256: str
    cell: dict[str, Any]
    training: dict[str, Any] = {}


@dataclass(frozen=True)
class Policy:
    """A controller, the cell that it was made for (as plain data), and how it was trained."""

    controller: Network | Agents | BuiltIn
    cell: Mapping[str, Any] = field(repr=False)
    training: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        if isinstance(self.controller, Agents):
            return "dqn with penalties" if self.controller.unguarded else "dqn"
        if isinstance(self.controller, BuiltIn):
            return self.controller.name
        is_general = self.training.get("start") == GENERAL and self.training.get("steps") == 0
        return GENERAL if is_general else "learned"

    def __repr__(self) -> str:
        return f"<Policy {self.name}, made for {self.cell.get('name') or 'an unnamed cell'}>"

    def write(self, path: str | PathLike[str]) -> None:
        """Replaces the file in one step, so that it is always whole."""
        arrays: Weights = {}
        held: dict[str, Any]
        if isinstance(self.controller, BuiltIn):
            held = {"holds": "rule", "rule": self.controller.name, "plan": self.controller.plan}
        elif isinstance(self.controller, Agents):
            agents = self.controller
            arrays, held = agents.weights, {"holds": "agents", "activation": agents.activation}
            held |= {"layout": agents.layout, "research_only": agents.unguarded}
        else:
            arrays, names = self.controller.weights, self.controller.features
            held = {"holds": "network", "context_features": names.context, "row_features": names.row}
        header = _Header(
            format_version=FORMAT_VERSION,
            weights_sha256=_digest(arrays),
            cell=dict(self.cell),
            training=dict(self.training),
            **held,
        )
        tensors = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        with replacing(path) as temporary:
            temporary.write_bytes(safetensors.numpy.save(tensors, {METADATA_KEY: header.model_dump_json()}))


def read_policy(path: str | PathLike[str]) -> Policy:
    def refusal(
        message: str, fix: str = "Give a whole file from `cellwright train` or `optimize`"
    ) -> InputError:
        return InputError(message, fix, file=str(path))

    try:
        if Path(path).stat().st_size > MAX_FILE_BYTES:
            raise refusal(f"a policy file has at most {MAX_FILE_BYTES / 1e6:g} MB")
        with safetensors.safe_open(path, "np") as file:  # type: ignore[no-untyped-call, unused-ignore]
            data = json.loads((file.metadata() or {})[METADATA_KEY])
            if data["format_version"] > FORMAT_VERSION:
                raise refusal(f"it has the newer format {data['format_version']}", "Upgrade Cellwright")
            header = _Header.model_validate(data)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except FileNotFoundError:
        raise refusal("there is no such file", "Check the name and the folder") from None
    except (OSError, safetensors.SafetensorError, KeyError, TypeError, json.JSONDecodeError, ValidationError):
        raise refusal("this is not a policy file, or it is damaged") from None
    if header.weights_sha256 != _digest(arrays):
        raise refusal("its weights are damaged")
    if header.holds == "rule":
        return Policy(BuiltIn(header.rule, header.plan), header.cell, header.training)
    network: Network | Agents = Network(arrays, Features(header.context_features, header.row_features))
    if header.holds == "agents":
        network = Agents(arrays, header.activation, header.layout, header.research_only)
    if not network.is_sound:
        raise refusal("its weights do not form a network")
    return Policy(network, header.cell, header.training)


def _digest(arrays: Weights) -> str:
    return hashlib.sha256(b"".join(arrays[name].tobytes() for name in sorted(arrays))).hexdigest()
