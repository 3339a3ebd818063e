"""A deterministic, parallel factory simulation. Start at `Simulation.load` or `sweep`."""

from ._cogline import VERSION as __version__
from ._simulation import STATUSES, Field, Simulation
from ._sweep import sweep
from .errors import (
    CoglineError,
    FileError,
    RefusedError,
    ScenarioError,
    ScenarioWarning,
    SnapshotError,
    UnknownNameError,
)

__all__ = [
    "STATUSES",
    "CoglineError",
    "Field",
    "FileError",
    "RefusedError",
    "ScenarioError",
    "ScenarioWarning",
    "Simulation",
    "SnapshotError",
    "UnknownNameError",
    "__version__",
    "sweep",
]
