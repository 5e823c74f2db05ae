/**
 * The browser scrolls to the address's panel while the page is still empty, and the panels above then push it away.
 * Returns a function to call after each drawing, which scrolls there again until the user takes over.
 */
export function holdAnchor() {
  let target = document.getElementById(location.hash.slice(1));
  for (const type of ["wheel", "pointerdown", "keydown", "hashchange"]) {
    addEventListener(type, () => (target = null), { once: true, passive: true });
  }
  return (/** @type {boolean} */ isComplete) => {
    target?.scrollIntoView();
    if (isComplete) {
      target = null;
    }
  };
}
