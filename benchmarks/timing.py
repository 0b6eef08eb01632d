"""Time jobs side by side, and judge a ratio against its target."""

import statistics
import time
from collections.abc import Callable, Mapping


def medians(
    jobs: Mapping[str, Callable[[], object]],
    rounds: int = 3,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, float]:
    """Each job's median time. The jobs take turns, after one round that warms the caches."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(1 + rounds):
        for name, job in jobs.items():
            start = clock()
            job()
            times[name].append(clock() - start)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


def judge(name: str, top: float, bottom: float, target: float, at_least: bool = False) -> bool:
    """Print `top / bottom` beside its target, and say whether it is met."""
    ratio = top / bottom
    is_met = ratio >= target if at_least else ratio <= target
    verdict = f"at {'least' if at_least else 'most'} {target}: {'met' if is_met else 'MISSED'}"
    print(f"{name:44} {top:.4g} / {bottom:.4g} = {ratio:.2f} ({verdict})", flush=True)
    return is_met
