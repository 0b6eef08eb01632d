"""Close the gaps in nbval, so that `pytest --nbval` checks every cell of every notebook."""

import os

import pytest

# The tests run side by side, and OpenMP's threads wait very badly for a busy core.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_configure(config: pytest.Config) -> None:
    if getattr(config.option, "nbval", False):
        # Matplotlib announces its first run on stderr, which would count as a changed output.
        import matplotlib.font_manager  # noqa: F401

        if not config.option.nbval_kernel_name:
            config.option.nbval_current_env = True


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    cell, options = getattr(item, "cell", None), getattr(item, "options", {})
    if cell is None or not item.config.option.nbval:
        return
    if cell.execution_count is None:
        pytest.fail("This cell was never run. Store its output with `treebook refresh`.")
    if options["skip"] or options["check_exception"] or not options["check"]:
        pytest.fail("No cell may be exempt from nbval. Remove the marker or tag.")
