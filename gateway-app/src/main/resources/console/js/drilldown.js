/**
 * @template T
 * @typedef {{ items: T[], next: string | undefined }} Page `next` is where the following page starts, if there is one.
 */
import { poll } from "./poll.js";

export const PAGE_SIZE = 10;

/**
 * The members of the one group that the user has opened, a page at a time and kept up to date.
 *
 * @template T
 */
export class Drilldown {
  /** @type {import("./types.js").Reading<Page<T> | undefined>} */
  reading = {};

  /**
   * The open group, and where each page after the first starts, up to the one that is shown.
   *
   * @type {{ key: string, starts: string[] } | undefined}
   */
  #place;
  #redraw;

  /**
   * @param {import("./poll.js").Pace} pace
   * @param {(key: string, start: string | undefined, signal: AbortSignal) => Promise<Page<T>>} fetchPage
   */
  constructor(pace, fetchPage) {
    this.#redraw = pace.onChange;
    this.refresh = poll(this.reading, pace, async (signal) => {
      const place = this.#place;
      const page = place && (await fetchPage(place.key, place.starts.at(-1), signal));
      if (place !== this.#place) {
        return this.reading.value;
      }
      if (page?.items.length === 0) {
        this.#leaveEmptyPage();
        return undefined;
      }
      return page;
    });
  }

  get pageNumber() {
    return (this.#place?.starts.length ?? 0) + 1;
  }

  /** @param {string} key */
  isOpen(key) {
    return this.#place?.key === key;
  }

  /** @param {string} key */
  toggle(key) {
    this.reading.value = undefined;
    this.#go(this.isOpen(key) ? undefined : { key, starts: [] });
  }

  next() {
    const start = this.reading.value?.next;
    if (this.#place && start !== undefined && !this.#place.starts.includes(start)) {
      this.#go({ ...this.#place, starts: [...this.#place.starts, start] });
    }
  }

  previous() {
    this.#go(this.#place && { ...this.#place, starts: this.#place.starts.slice(0, -1) });
  }

  #leaveEmptyPage() {
    if (this.pageNumber > 1) {
      this.previous();
    } else {
      this.#go(undefined);
    }
  }

  /** @param {{ key: string, starts: string[] } | undefined} place */
  #go(place) {
    this.#place = place;
    this.reading.failure = undefined;
    this.refresh();
    this.#redraw();
  }
}
