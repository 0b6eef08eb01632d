// Finding one's way: the sidebar shows the current chapter, the switch of language keeps the
// section, and the phone's drawer gets out of the way.

document.addEventListener("DOMContentLoaded", () => {
  /** scrollIntoView would move the page as well. */
  function showCurrentChapter() {
    const link = document.querySelector(".bd-docs-nav a.current");
    const sidebar = link?.closest(".bd-sidebar-primary");
    if (!sidebar) return;
    const [place, frame] = [link, sidebar].map((each) => each.getBoundingClientRect());
    if (place.top < frame.top + 3 * place.height || place.bottom > frame.bottom - 2 * place.height) {
      sidebar.scrollBy({ top: place.top - frame.top - frame.height / 2, behavior: "instant" });
    }
  }
  // The theme restores the sidebar's last position first, and the fonts change its height.
  addEventListener("load", () => document.fonts.ready.then(showCurrentChapter));

  /** The place that _sphinx/editions.py gave to the section that is being read. */
  function currentPlace() {
    const places = [...document.querySelectorAll(".bd-article section > [id^='section-']:empty")];
    return places.findLast((place) => place.getBoundingClientRect().top < innerHeight / 3)?.id;
  }

  document.addEventListener("click", ({ target }) => {
    const twin = target.closest("a.language-switch.twin");
    if (twin) twin.hash = (scrollY && currentPlace()) || "";
    // On a phone, the theme shows each list of contents in a drawer.
    target.closest("#pst-secondary-sidebar-modal a[href]")?.closest("dialog").close();
  });
  const drawer = document.querySelector("#pst-primary-sidebar-modal");
  new MutationObserver(showCurrentChapter).observe(drawer, { attributeFilter: ["open"] });
});
