// Typeset the maths, shrink any formula or table that is wider than the page, and then say so with
// an anchor that pdf.py looks for.
window.MathJax = {
  options: { processHtmlClass: "math", ignoreHtmlClass: "tex2jax_ignore", enableAssistiveMml: false, enableMenu: false },
  startup: {
    async pageReady() {
      await MathJax.startup.defaultPageReady();
      await document.fonts.ready;
      for (const wide of document.querySelectorAll("div.math, table")) {
        const overflow = wide.scrollWidth / wide.parentElement.clientWidth;
        if (overflow > 1) wide.style.zoom = 0.97 / overflow;
      }
      const title = document.querySelector("header p");
      title.id = "typeset";
      title.append(Object.assign(document.createElement("a"), { href: "#typeset" }));
    },
  },
};
