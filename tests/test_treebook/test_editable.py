"""An editable install works from a folder of any name, whatever the locale's encoding."""

import shutil
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder


@pytest.mark.parametrize("name", ["plain", "決定木 Müller"])
def test_the_path_file_is_ascii_and_leads_to_the_folder(root, tmp_path, monkeypatch, name):
    source = tmp_path.resolve() / name
    source.mkdir()
    for file in "pyproject.toml", "hatch_build.py", "README.md", "LICENSE":
        shutil.copy(root / file, source)
    [wheel] = WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["editable"])
    with zipfile.ZipFile(wheel) as archive:
        [file] = [entry for entry in archive.namelist() if ".dist-info/" not in entry]
        line = archive.read(file).decode("ascii").strip()
    if name == "plain":
        assert line == str(source)  # which every editor follows
    else:
        monkeypatch.setattr("sys.path", path := [])
        exec(line)
        assert line.startswith("import ") and path == [str(source)]
