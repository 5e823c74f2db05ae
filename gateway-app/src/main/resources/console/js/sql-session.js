import { choicesOf } from "./statements.js";

const STORAGE_KEY = "shardgate.sql.session";

/**
 * What USE and SET have chosen in this tab. It goes with every request as URL parameters, because a `session_id` is
 * known to one gateway only, and expires.
 */
export class SqlSession {
  /** @type {Map<string, string>} */
  #choices = new Map(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]"));

  get parameters() {
    return Object.fromEntries(this.#choices);
  }

  /**
   * Returns whether the statement's effect could be kept.
   *
   * @param {import("./statements.js").Statement} statement a USE or a SET that has succeeded
   */
  remember(statement) {
    const choices = choicesOf(statement);
    for (const [name, value] of choices) {
      this.choose(name, value);
    }
    return choices.length > 0;
  }

  /**
   * @param {string} name
   * @param {string | undefined} value
   */
  choose(name, value) {
    if (value === undefined) {
      this.#choices.delete(name);
    } else {
      this.#choices.set(name, value);
    }
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...this.#choices]));
  }
}
