"""From a description of a robot cell to a trained, stress-tested controller."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cellwright.api.cells import Check as Check
    from cellwright.api.cells import check as check
    from cellwright.api.cells import example as example
    from cellwright.api.cells import examples as examples
    from cellwright.api.cells import load as load
    from cellwright.api.controllers import load_policy as load_policy
    from cellwright.api.evaluation import Evaluation as Evaluation
    from cellwright.api.evaluation import evaluate as evaluate
    from cellwright.api.fitting import Fit as Fit
    from cellwright.api.fitting import fit as fit
    from cellwright.api.optimization import Optimization as Optimization
    from cellwright.api.optimization import optimize as optimize
    from cellwright.api.study import Study as Study
    from cellwright.api.study import study as study
    from cellwright.api.training import Training as Training
    from cellwright.api.training import train as train
    from cellwright.core.errors import InputError as InputError
    from cellwright.policy.file import Policy as Policy

# Imported on first use, so that the command answers --help at once.
_MODULES = {
    "api.cells": ("Check", "check", "example", "examples", "load"),
    "api.controllers": ("load_policy",),
    "api.evaluation": ("Evaluation", "evaluate"),
    "api.fitting": ("Fit", "fit"),
    "api.optimization": ("Optimization", "optimize"),
    "api.study": ("Study", "study"),
    "api.training": ("Training", "train"),
    "core.errors": ("InputError",),
    "policy.file": ("Policy",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(_HOMES)
