from pathlib import Path

import pytest

import cogline


@pytest.fixture
def root():
    return Path(__file__).parents[3]


@pytest.fixture
def works(root):
    return root / "sim/examples/works.toml"


@pytest.fixture
def sim(works):
    return cogline.Simulation.load(works)
