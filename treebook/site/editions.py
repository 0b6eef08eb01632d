"""Derive each language's configuration and contents from the English ones.

A page's translation has its name, in a folder named for the language: notebooks/ja/01-gini.ipynb.
"""

from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from treekit.language import ENGLISH, LANGUAGES

SUFFIXES = ("", ".ipynb", ".md")  # the contents may name a file with or without its own


@dataclass(frozen=True)
class Edition:
    name: str  # what the switch of language calls it
    config: dict[str, Any]
    contents: dict[str, Any]
    untranslated: str = ""  # what the switch adds on a page that this edition lacks


def translations(book: Path) -> list[str]:
    """The languages that have settings, and a translation of the book's first page."""
    return [
        language
        for language in LANGUAGES
        if _settings(book, language).is_file()
        and _twin(book, _read(book / "_toc.yml").get("root", ""), language)
    ]


def write_settings(book: Path, folder: Path) -> dict[str, list[str]]:
    """Write each edition's two files into `folder`, and return its options for Jupyter Book."""
    languages = translations(book)
    if not languages:
        return {ENGLISH: []}
    english = Edition("English", _read(book / "_config.yml"), _read(book / "_toc.yml"))
    sphinx = english.config["sphinx"]
    # These are taken from the configuration's own folder, which is about to change.
    sphinx["local_extensions"] = {
        name: str(book.resolve() / path) for name, path in sphinx["local_extensions"].items()
    }
    editions = {ENGLISH: english} | {each: _translate(book, english, each) for each in languages}
    known = {
        language: {
            "name": edition.name,
            "untranslated": edition.untranslated,
            "pages": _pages(edition.contents),
        }
        for language, edition in editions.items()
    }
    options = {}
    for language, edition in editions.items():
        edition.config["sphinx"]["config"]["editions"] = known  # for book/_sphinx/editions.py
        config = _write(folder / f"{language}_config.yml", edition.config)
        contents = _write(folder / f"{language}_toc.yml", edition.contents)
        options[language] = ["--config", config, "--toc", contents]
    return options


def _translate(book: Path, english: Edition, language: str) -> Edition:
    settings = _read(_settings(book, language))
    config = deepcopy(english.config) | settings.get("config", {})
    # The search page uses Sphinx's English stemmer, and splits Japanese by itself.
    config["sphinx"]["config"] |= {"language": language, "html_search_language": ENGLISH}

    def translated(entry: dict[str, Any]) -> dict[str, Any] | None:
        """An entry of the contents with only its translated pages, or None if it has none."""
        kept = dict(entry)
        for key, value in entry.items():
            if key in ("root", "file"):
                kept[key] = _twin(book, value, language)
            elif key in ("caption", "title"):
                kept[key] = settings.get("captions", {}).get(value, value)
            elif isinstance(value, list):
                kept[key] = list(filter(None, map(translated, value)))
        kept = {key: value for key, value in kept.items() if value not in (None, [])}
        is_lost = "file" in entry and "file" not in kept
        return kept if _pages(kept) and not is_lost else None

    name, contents = settings.get("name", language), translated(english.contents) or {}
    return Edition(name, config, contents, settings.get("untranslated", ""))


def _twin(book: Path, page: str, language: str) -> str | None:
    twin = PurePosixPath(page).parent / language / PurePosixPath(page).name
    return str(twin) if any((book / f"{twin}{end}").is_file() for end in SUFFIXES) else None


def _pages(entry: dict[str, Any]) -> list[str]:
    """Sphinx's name for each page in and below an entry of the contents, in order."""
    own = [entry[key] for key in ("root", "file") if key in entry]
    below = [child for value in entry.values() if isinstance(value, list) for child in value]
    names = [page.removesuffix(".ipynb").removesuffix(".md") for page in own]
    return names + [page for child in below for page in _pages(child)]


def _settings(book: Path, language: str) -> Path:
    return book / "book" / language / "edition.yml"


def _read(file: Path) -> dict[str, Any]:
    try:
        with file.open("rb") as stream:
            content = yaml.safe_load(stream) or {}
    except yaml.YAMLError as error:
        raise ValueError(f"{file} is not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise ValueError(f"{file} must hold settings, as lines of the form `name: value`.")
    return content


def _write(file: Path, content: dict[str, Any]) -> str:
    file.write_text(yaml.safe_dump(content, sort_keys=False), encoding="utf-8")
    return str(file)
