/**
 * @import { Failure } from "./gateway.js"
 * @import { State } from "./types.js"
 * @typedef {object} Notice
 * @property {string} section the panel below which it stands
 * @property {"good" | "critical"} tone
 * @property {string} text
 * @property {(state: State) => boolean} isOver
 */

const READING_MS = 6000;

/** How the last action went. The notice stays long enough to be read, and then for as long as its cause does. */
export class Notices {
  /** @type {Notice | undefined} */
  #notice;
  #since = 0;

  /**
   * @param {string} section
   * @param {string} text
   */
  succeed(section, text) {
    this.#show({ section, tone: "good", text, isOver: () => true });
  }

  /**
   * @param {string} section
   * @param {string} aim what follows "Could not"
   * @param {Failure} failure
   * @param {(state: State) => boolean} isStillWanted whether the action still has something to do
   */
  fail(section, aim, failure, isStillWanted) {
    const isOver = (/** @type {State} */ state) =>
      !state.overview.failure && (failure.isUnanswered || !isStillWanted(state));
    this.#show({ section, tone: "critical", text: `Could not ${aim}. ${failure.message}`, isOver });
  }

  dismiss() {
    this.#notice = undefined;
  }

  /** @param {State} state */
  current(state) {
    if (Date.now() - this.#since >= READING_MS && this.#notice?.isOver(state)) {
      this.dismiss();
    }
    return this.#notice;
  }

  /** @param {Notice} notice */
  #show(notice) {
    this.#notice = notice;
    this.#since = Date.now();
  }
}
