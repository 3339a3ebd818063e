"""Prints what `step(1)` costs from Python and from Rust. It needs a release build of the package installed."""

import subprocess
import timeit
from pathlib import Path

import cogline

ROOT = Path(__file__).parents[3]
STEPS = 2000
ROUNDS = 50


def from_python(bottlenecks):
    sim = cogline.Simulation.load(ROOT / "sim/examples/works.toml")
    sim.record(bottlenecks=bottlenecks)
    return min(timeit.repeat("sim.step(1)", globals={"sim": sim}, number=STEPS, repeat=ROUNDS)) / STEPS * 1e9


example = ["cargo", "run", "--quiet", "--release", "-p", "cogline-sim", "--features", "lua", "--example", "step_cost"]
rust = float(subprocess.check_output(example, cwd=ROOT))
print(f"{'Rust':28}{rust:6.0f} ns")
for title, bottlenecks in [("Python", True), ("Python, without bottlenecks", False)]:
    cost = from_python(bottlenecks)
    print(f"{title:28}{cost:6.0f} ns, {cost - rust:+.0f}")
