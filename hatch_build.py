"""Make an editable install work from a folder of any name.

Hatchling writes the folder's path into a .pth file in UTF-8, and Python 3.11 reads that file in
the locale's encoding. On Windows a Japanese name is then misread, or stops Python from starting.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AsciiPath(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            self.scratch = TemporaryDirectory()
            file = Path(self.scratch.name, "tree_importance_book.pth")
            # Some editors follow only a plain path, so code is kept for the names that need it.
            code = f"import os, sys; sys.path.append(os.fsdecode({os.fsencode(self.root)!r}))"
            file.write_text(f"{self.root if self.root.isascii() else code}\n", encoding="ascii")
            build_data["force_include_editable"] = {str(file): file.name}
