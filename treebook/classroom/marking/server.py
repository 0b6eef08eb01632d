"""JupyterLab for `treebook mark`, with nbgrader's pages always read afresh from the gradebook."""

from typing import Any

from jupyterlab.labapp import main
from nbgrader.server_extensions.formgrader.base import BaseHandler


def _forget(handler: Any) -> None:
    """nbgrader keeps the marks that it has read, though `treebook grade` may change them."""
    if gradebook := handler.settings["nbgrader_gradebook"]:
        gradebook.db.expire_all()


if __name__ == "__main__":
    BaseHandler.on_finish = _forget
    main()  # type: ignore[no-untyped-call]
