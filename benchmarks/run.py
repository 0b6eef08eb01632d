"""Measure the speed targets, each as a ratio to a baseline timed in the same run.

Name some benchmarks to run only those. The exit status is 1 if a target is missed.
"""

import os
import platform
import sys

import auditing
import boosting
import browsing
import classroom
import forests
import installing
import pages
import scoreboard
import tables
from threadpoolctl import threadpool_limits

BENCHMARKS = {
    "installing": installing.installing,
    "build": pages.build,
    "notebooks": pages.notebooks,
    "forests": forests.against_scikit_learn,
    "scaling": forests.scaling,
    "covariance": boosting.against_permutation,
    "noise": boosting.noise,
    "ranking": boosting.ranking,
    "numeric": boosting.numeric_targets,
    "rows": boosting.scaling,
    "scoreboard": scoreboard.longer_run,
    "weight": browsing.weight,
    "response": browsing.response,
    "reading": tables.reading,
    "auditing": auditing.auditing,
    "verdicts": auditing.verdicts,
    "questions": auditing.questions,
    "sizes": auditing.sizes,
    "grading": classroom.grading,
}

if __name__ == "__main__":
    names = sys.argv[1:] or list(BENCHMARKS)
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"The benchmarks are: {', '.join(BENCHMARKS)}.")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with threadpool_limits(1):
        met = [BENCHMARKS[name]() for name in names]
    sys.exit(0 if all(met) else 1)
