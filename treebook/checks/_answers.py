"""Call a student's function, read what it returns, and say what is wrong with it."""

import ast
import copy
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from traceback import walk_tb
from types import FrameType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython

from treebook.checks._full_width import full_width_advice
from treebook.language import _
from treekit.language import N_

Function = Callable[..., Any]
Mistakes = Sequence[tuple[str, Any]]  # what to say about each, and the answer that it leads to
CONSTANT = N_("It returns the same thing whatever it is given. Work it out from the arguments.")
TOO_FEW_DECIMALS = N_("Close. Is something rounded too far? Keep three decimals in every step.")
ROUNDED = N_(
    "Close, but something is rounded. Rounded values will not match scikit-learn exactly, so "
    "keep every digit and round only what you print."
)
TWO_DECIMALS = 0.006  # how far rounding to them can move a value
RUN_ABOVE = N_("Run the cells above, from the top, and check the name's spelling.")
# Code that runs in order to import a name, which is not yet a use of it.
IMPORTING = {"_find_and_load", "_handle_fromlist"}
OUR_PACKAGES = "helpers", "treekit"
SCOPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension


class NotYet(AssertionError):
    """An answer is missing or wrong."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the check's own code."""
        return [_("Not yet. {reason}", reason=self)]


class CannotRun(Exception):
    """A function failed in a way that may depend on where it runs. Grading asks a person."""


def _explain_name_error(result: Any) -> None:
    """A check's cell fails on an undefined answer before the check itself can say anything."""
    if type(result.error_in_exec) is NameError:
        print(_(RUN_ABOVE))


def _explain_full_width(result: Any) -> None:
    """A cell that is not Python never runs, and so never reaches a check."""
    if advice := full_width_advice(str(result.error_before_exec)):
        print(advice)


_shell: Any = get_ipython()
if _shell:
    _shell.events.register("post_run_cell", _explain_name_error)
    _shell.events.register("post_run_cell", _explain_full_width)


def passed(what: str, remark: str = "") -> None:
    print(" ".join([_("Passed: {what}.", what=what), remark]).strip())


class Given:
    """A student's own numbers, kept where no variable of theirs can replace them."""

    def __init__(self) -> None:
        self.values: dict[str, Any] | None = None

    def get(self) -> dict[str, Any]:
        if self.values is None:
            raise NotYet(_("Run the cell that holds your own numbers first. It is near the top."))
        return self.values


def attempt(function: Function, *arguments: Any, without: tuple[str, ...] = ()) -> Any:
    """What `function` returns. It may not change its arguments, or call the modules `without`."""
    if not callable(function):
        kind = type(function).__name__
        raise NotYet(
            _("This should be a function, and is a {kind}. Did you reuse its name?", kind=kind)
        )
    given: list[Any] = [
        copy.deepcopy(a) if isinstance(a, pd.DataFrame | list) else a for a in arguments
    ]
    borrowed: list[str] = []

    def watch(frame: FrameType, event: str, argument: Any) -> None:
        module = f"{frame.f_globals.get('__name__')}."
        names = [name for name in without if event == "call" and module.startswith(f"{name}.")]
        if names and not borrowed and not _is_importing(frame):
            borrowed.extend(names)

    previous = sys.getprofile()
    sys.setprofile(watch if without else previous)
    try:
        result = function(*given)
    except NotImplementedError:
        raise NotYet(_("This has no answer. Replace `raise NotImplementedError()`.")) from None
    except NameError as error:
        if type(error) is not NameError:  # a local variable, which no other cell could set
            raise
        raise NotYet(
            _("It fails because {error}. {advice}", error=error, advice=_(RUN_ABOVE))
        ) from None
    except Exception as error:
        if not _depends_on_the_machine(error):
            raise
        raise CannotRun(f"{type(error).__name__}: {error}") from error
    finally:
        sys.setprofile(previous)
    if borrowed:
        raise NotYet(
            _("It hands the work to `{name}`. Write the calculation yourself.", name=borrowed[0])
        )
    for before, after in zip(arguments, given, strict=True):
        if isinstance(before, pd.DataFrame) and not before.equals(after):
            raise NotYet(_("It changes the table that it is given. Work on a copy."))
    if result is None:
        raise NotYet(_("It returns None. Is `return` missing?"))
    return result


def _depends_on_the_machine(error: Exception) -> bool:
    """Whether it comes from what is installed or can be reached, or from one release's helpers."""
    modules = (f.f_globals.get("__name__", "") for f, _line in walk_tb(error.__traceback__))
    return (
        isinstance(error, ImportError | OSError | MemoryError)
        or (isinstance(error, AttributeError) and isinstance(error.obj, ModuleType))
        or any(module.partition(".")[0] in OUR_PACKAGES for module in modules)
    )


def _is_importing(frame: FrameType | None) -> bool:
    while frame and frame.f_code is not attempt.__code__:
        if frame.f_code.co_name in IMPORTING and "importlib" in frame.f_code.co_filename:
            return True
        frame = frame.f_back
    return False


def numbers(answer: Any, keys: Sequence[Any] | None = None, hint: str = "") -> np.ndarray:
    """`answer` as one number, or as a number for each of `keys`, by name or in order."""
    if keys is None:
        not_numbers = N_("The answer should be one number. Some of it is not a number.")
        wrong_size = N_("The answer should be one number, and has {size}.")
    else:
        not_numbers = N_("The answer should be {count} numbers. Some of it is not a number.")
        wrong_size = N_("The answer should be {count} numbers, and has {size}.")
    count = 1 if keys is None else len(keys)
    if keys is not None and isinstance(answer, Mapping | pd.Series):
        by_name = {str(key): value for key, value in answer.items()}
        if set(by_name) >= set(map(str, keys)):
            answer = [by_name[str(key)] for key in keys]
        elif isinstance(answer, Mapping):
            raise NotYet(_("The keys should be {keys}.", keys=list(keys)))
    try:
        values = np.asarray(answer, dtype=float)
    except (TypeError, ValueError):
        raise NotYet(_(not_numbers, count=count)) from None
    if values.shape != (() if keys is None else (len(keys),)):
        raise NotYet(f"{_(wrong_size, count=count, size=values.size)} {hint}".strip())
    if not np.isfinite(values).all():
        advice = hint or _("Look for a division by zero.")
        raise NotYet(_("The answer holds NaN or infinity. {advice}", advice=advice))
    return values


def same(a: Any, b: Any, within: Any = 1e-9) -> bool:
    return bool(np.all(np.abs(np.asarray(a) - np.asarray(b)) <= within))


def judge(answer: Any, right: Any, mistakes: Mistakes, otherwise: str, within: Any = 1e-9) -> None:
    """Raise unless `answer` is `right`, with the known mistake that fits it best.

    The mistake is chosen before it is translated, so that a tie ends alike in every language.
    """
    if same(answer, right, within):
        return
    fitting = [
        (np.abs(answer - wrong).sum(), message)
        for message, wrong in mistakes
        if same(answer, wrong, within)
    ]
    message = min(fitting)[1] if fitting else otherwise
    raise NotYet(_(message.replace("{", "{{").replace("}", "}}")))  # it has no placeholders


def judge_typed(answer: Any, right: Any, mistakes: Mistakes, otherwise: str, within: Any) -> None:
    """The same for numbers from paper. One decimal too few leaves them ten times as far off."""
    is_close = same(answer, right, 10 * np.asarray(within))
    judge(answer, right, mistakes, TOO_FEW_DECIMALS if is_close else otherwise, within)


def judge_function(
    answers: Sequence[Any], right: Sequence[Any], mistakes: Mistakes, otherwise: str
) -> None:
    """The same for a function's answers to several cases."""
    if all(same(answer, answers[0]) for answer in answers):
        otherwise = CONSTANT
    elif same(answers, right, TWO_DECIMALS):
        otherwise = ROUNDED
    judge(np.array(answers), right, mistakes, otherwise)


def require_typed(name: str) -> None:
    """Refuse a paper answer whose cell has a function work it out."""
    for source in reversed(_shell.history_manager.input_hist_parsed if _shell else []):
        try:
            cell = ast.parse(source)
        except SyntaxError:
            continue
        if name not in _assigned(cell):
            continue
        allowed = {"dict", "print", "round", "sum", "NotImplementedError"}
        called = {ast.unparse(n.func) for n in ast.walk(cell) if isinstance(n, ast.Call)}
        if outside := {f for f in called - allowed if not f.endswith((".items", ".values"))}:
            raise NotYet(
                _(
                    "This part is for paper, and its cell calls `{name}`. "
                    "Type numbers or plain arithmetic.",
                    name=min(outside),
                )
            )
        return


def _assigned(node: ast.AST) -> Iterator[str]:
    """The notebook's variables that this code sets. A function's own variables are not those."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, SCOPES):
            yield from _assigned(child)
