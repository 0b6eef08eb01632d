// The search page. MiniSearch ranks the SECTIONS that _sphinx/section_search.py wrote, with
// Sphinx's Stemmer and stopwords.

(() => {
  const query = new URLSearchParams(location.search).get("q")?.trim();
  const field = document.querySelector(".bd-search-container input[name=q]");
  field.value = query ?? "";
  if (!query) return field.focus();

  const WORD = /[\p{L}\p{N}]+/gu;
  const stemmer = new Stemmer();
  const stem = (word) => stemmer.stemWord(word.toLowerCase());
  const index = new MiniSearch({
    fields: ["heading", "text"],
    storeFields: ["page", "heading", "text"],
    tokenize: (text) => text.match(WORD) ?? [],
    processTerm: (word) => (stopwords.includes(word.toLowerCase()) ? null : stem(word)),
  });
  index.addAll(SECTIONS);
  // A short word must match in full, or SHAP would find "shape".
  const prefix = (term) => term.length > 4 || /[^\0-\u024f]/.test(term);
  const results = index.search(query, { combineWith: "AND", boost: { heading: 4 }, prefix });

  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  /** The words around the first match, with each match marked. */
  function excerpt({ text, terms }) {
    const words = text.split(" ");
    const isMatch = (word) => word.match(WORD)?.some((part) => terms.includes(stem(part)));
    const start = Math.max(words.findIndex(isMatch) - 12, 0);
    const shown = words.slice(start, start + 40);
    const paragraph = make("p", { className: "context", textContent: start ? "… " : "" });
    for (const word of shown) paragraph.append(isMatch(word) ? make("mark", { textContent: word }) : word, " ");
    if (start + shown.length < words.length) paragraph.append("…");
    return paragraph;
  }

  for (const result of results) {
    const title = result.heading === result.page ? result.page : `${result.page} › ${result.heading}`;
    const item = document.querySelector("#search-results ul").appendChild(make("li"));
    item.append(make("a", { href: result.id, textContent: title }), excerpt(result));
  }
  const count = results.length === 1 ? "One section has" : `${results.length || "No"} sections have`;
  document.querySelector("#search-results [role=status]").textContent = `Search finished. ${count} these words.`;
})();
