"""Find an installed Chromium, Chrome or Edge, and have it print a page."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

PLACES = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    "microsoft-edge",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
    r"%ProgramFiles%\Microsoft\Edge\Application\msedge.exe",
]
OPTIONS = [
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--use-mock-keychain",  # or macOS asks for a password
    "--no-pdf-header-footer",
    "--generate-pdf-document-outline",
    "--virtual-time-budget=60000",  # lets the page's scripts finish, without really waiting
]
TIMEOUT = 600  # seconds


def find_browser() -> str:
    """The program that the variable CHROMIUM names, or else the first browser installed."""
    if chosen := os.environ.get("CHROMIUM"):
        if found := shutil.which(chosen):
            return found
        raise FileNotFoundError(
            f"CHROMIUM is set to {chosen}, which is not a program. "
            "Set it to the path of Chromium, Chrome or Edge, or unset it."
        )
    for place in PLACES:
        if found := shutil.which(os.path.expandvars(place)):
            return found
    raise FileNotFoundError(
        "Printing the PDF needs Chromium, Chrome or Edge, and none was found. Install one "
        "(on Debian: sudo apt install chromium; elsewhere: https://www.google.com/chrome/), "
        "or set the variable CHROMIUM to its path."
    )


def print_page(browser: str, page: Path) -> bytes:
    """The PDF of a local page, printed with a new profile that is then thrown away."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        pdf = Path(scratch, "page.pdf")
        command = [browser, *OPTIONS, f"--user-data-dir={Path(scratch, 'profile')}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")  # it does not start as root otherwise
        command += [f"--print-to-pdf={pdf}", page.as_uri()]
        try:
            result = subprocess.run(command, capture_output=True, timeout=TIMEOUT)
        except subprocess.TimeoutExpired as error:
            raise ValueError(
                f"{browser} did not finish printing in {TIMEOUT} seconds. "
                "Set the variable CHROMIUM to another Chromium or Chrome."
            ) from error
        if not pdf.is_file():
            last_words = result.stderr.decode(errors="replace").strip().splitlines()[-5:]
            advice = (
                f"{browser} wrote no PDF. Set the variable CHROMIUM to another Chromium or Chrome. "
                "If it is a snap, set TMPDIR to a folder in your home, which it can read."
            )
            raise ValueError("\n".join([advice, *last_words]))
        return pdf.read_bytes()
