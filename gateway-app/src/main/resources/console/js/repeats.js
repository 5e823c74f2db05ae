/**
 * Lets a double click or a held key press a button only once. By the second press, Stop may have become Start, or a
 * dialog may have put its Discard under the pointer. A button with `data-repeats` takes every press.
 */
export function ignoreRepeatedPresses() {
  const ignore = (/** @type {Event} */ event) => {
    if (event.target instanceof Element && event.target.closest("button:not([data-repeats])")) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("click", (event) => event.detail > 1 && ignore(event), { capture: true });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), { capture: true });
}
