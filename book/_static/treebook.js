// What the site adds to the stored outputs: a way to enlarge a figure, downloads that work from the
// disk, and keyboard access to whatever scrolls sideways.

document.addEventListener("DOMContentLoaded", () => {
  const LARGE = 500; // pixels. A narrower figure fits a phone without scrolling.

  function button(text, onclick) {
    const made = Object.assign(document.createElement("button"), { textContent: text, onclick });
    made.className = "figure-button";
    return made;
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
      button("Smaller", () => resize(image.width / 1.3)),
      button("Larger", () => resize(image.width * 1.3)),
      button("Fit", () => resize(fitting())),
      button("Close", () => dialog.close()),
    );
    frame.append(image);
    frame.tabIndex = 0;
    dialog.append(bar, frame);
    dialog.ariaLabel = "Enlarged figure";
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
    resize(Math.max(natural, Math.min(1.6 * natural, frame.clientWidth)));
    frame.focus();
  }

  for (const image of document.querySelectorAll(".bd-article .picture img")) {
    if (Number(image.getAttribute("width")) > LARGE && !image.closest(".explorer")) {
      image.parentElement.before(button("Enlarge", () => enlarge(image)));
    }
  }

  // From the disk, a browser would show the notebook as text. See _sphinx/notebook_downloads.py.
  for (const link of document.querySelectorAll(".bd-article a[download][href$='.ipynb']")) {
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

  const frames = document.querySelectorAll(".bd-article :is(.picture, .output, div.math, pre)");
  const watcher = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    }
  });
  frames.forEach((frame) => watcher.observe(frame));
});
