// What the site adds to the stored outputs: a way to enlarge a figure, downloads that work from the
// disk, code that wraps legibly, and a cue and keyboard access for whatever scrolls sideways.
// `_` is Sphinx's, and _sphinx/site_text.py gives it the translations.

// sphinx-copybutton keeps its text in variables, two of them icons, and has no Japanese.
if (typeof messages === "object" && locale !== document.documentElement.lang) {
  iconCopy = iconCopy.replace(messages[locale].copy_to_clipboard, _("Copy to clipboard"));
  iconCheck = iconCheck.replace(messages[locale].copy_success, _("Copied!"));
  Object.assign(messages[locale], {
    copy: _("Copy"),
    copy_success: _("Copied!"),
    copy_failure: _("Failed to copy"),
  });
}

document.addEventListener("DOMContentLoaded", () => {
  const LARGE = 500; // pixels. A narrower figure fits a phone without scrolling.

  function button(text, onclick) {
    const made = Object.assign(document.createElement("button"), { textContent: text, onclick });
    made.className = "figure-button";
    return made;
  }

  /** If `image` is a tree that is larger than `frame`, bring its root to the middle. */
  function showRoot(frame, image) {
    const data = image.src.match(/^data:image\/svg\+xml;base64,(.*)/);
    const svg = data && new DOMParser().parseFromString(atob(data[1]), "text/html").querySelector("svg");
    const root = svg?.querySelector("#node-0 rect");
    if (!root) return;
    const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => root[name].baseVal.value);
    const shift = root.closest("[transform]").transform.baseVal[0].matrix;
    const view = svg.viewBox.baseVal;
    const scale = image.width / view.width;
    frame.scrollLeft = (shift.e + x + width / 2) * scale - frame.clientWidth / 2;
    frame.scrollTop = (shift.f - view.y + y + height / 2) * scale - frame.clientHeight / 2;
  }

  /** Fill the window with the figure, which can then be zoomed and scrolled. */
  function enlarge(original) {
    const dialog = Object.assign(document.createElement("dialog"), { className: "enlarged" });
    const [bar, frame] = [document.createElement("div"), document.createElement("div")];
    const image = Object.assign(new Image(), { src: original.src, alt: original.alt });
    const natural = Number(original.getAttribute("width"));
    const shape = original.naturalWidth / original.naturalHeight;
    const fitting = () => Math.floor(Math.min(frame.clientWidth, shape * frame.clientHeight));
    const resize = (width) => {
      const smallest = Math.min(fitting(), natural / 2);
      image.style.width = `${Math.max(smallest, Math.min(4 * natural, width))}px`;
    };
    bar.append(
      button(_("Smaller"), () => resize(image.width / 1.3)),
      button(_("Larger"), () => resize(image.width * 1.3)),
      button(_("Fit"), () => resize(fitting())),
      button(_("Close"), () => dialog.close()),
    );
    frame.append(image);
    frame.tabIndex = 0;
    dialog.append(bar, frame);
    dialog.ariaLabel = _("Enlarged figure");
    dialog.onclose = () => dialog.remove();
    // Sphinx takes Escape for itself, which would keep the dialog open.
    dialog.onkeydown = (event) => event.stopPropagation();
    document.body.append(dialog);
    dialog.showModal();
    resize(Math.max(natural, Math.min(1.6 * natural, frame.clientWidth)));
    frame.focus();
    image.decode().then(() => showRoot(frame, image));
  }

  for (const image of document.querySelectorAll(".bd-article .picture img")) {
    if (Number(image.getAttribute("width")) > LARGE && !image.closest(".explorer")) {
      image.parentElement.after(button(_("Enlarge"), () => enlarge(image)));
    }
  }

  // From the disk, a browser would show the notebook as text. See _sphinx/notebook_downloads.py.
  for (const link of document.querySelectorAll(":is(a[download], .btn-download-source-button)[href$='.ipynb']")) {
    link.download = "";
    if (link.protocol !== "file:") continue;
    link.onclick = (event) => {
      event.preventDefault();
      const save = (text) => {
        const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
        const download = decodeURIComponent(link.pathname.split("/").pop());
        Object.assign(document.createElement("a"), { href, download }).click();
      };
      const onerror = () => location.assign(link.href);
      document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js`, save, onerror }));
    };
  }

  /** A run that is too long for a phone may break after an opening bracket or an =, or before a dot. */
  function allowBreaks(code) {
    const runs = [...code.textContent.matchAll(/\S{27,}/g)];
    let at = 0;
    for (const token of [...code.childNodes]) {
      const text = token.textContent;
      if (token.matches?.(".p, .o") && runs.some((run) => run.index < at && at < run.index + run[0].length)) {
        if (text === ".") token.before(document.createElement("wbr"));
        else if (/[([{,=]$/.test(text)) token.after(document.createElement("wbr"));
      }
      at += text.length;
    }
  }

  // A wrapped line must not seem to leave its block. Pygments closes every tag at the end of a line.
  for (const code of document.querySelectorAll(".bd-article .highlight pre")) {
    allowBreaks(code);
    const indents = code.textContent.split("\n").map((line) => line.search(/\S/));
    code.innerHTML = code.innerHTML
      .split("\n")
      .map((line, n) => (indents[n] < 0 ? line : `<span class="line" style="--indent: ${indents[n]}ch">${line}</span>`))
      .join("\n");
  }

  const frames = ".bd-article :is([style*=overflow-x], .output, pre, div.math, .pst-scrollable-table-container)";
  function mark(frame) {
    const scrolls = frame.scrollWidth > frame.clientWidth + 1;
    if (frame.scrollWidth > frame.clientWidth) frame.tabIndex = 0;
    if (scrolls && frame.matches(".picture:not(.scrolls)")) showRoot(frame, frame.querySelector("img"));
    frame.dataset.cue = _("Scroll sideways for the rest →");
    frame.classList.toggle("scrolls", scrolls);
  }
  // The cue changes the frame's height, which must not happen while sizes are being reported.
  const watcher = new ResizeObserver((changes) => {
    requestAnimationFrame(() => changes.forEach(({ target }) => mark(target)));
  });
  document.querySelectorAll(frames).forEach((frame) => watcher.observe(frame));
});
