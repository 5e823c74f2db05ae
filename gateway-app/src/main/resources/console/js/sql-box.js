/** @import { Content } from "./dom.js" */
import { find, h, render } from "./dom.js";
import { count, elapsed } from "./format.js";
import { Failure, request, sqlRoute } from "./gateway.js";
import { firstLines, HEADER_LINES, parseRows, ROWS_FORMAT } from "./rows.js";
import { SqlSession } from "./sql-session.js";
import { isUseOrSet, statementsOf } from "./statements.js";
import { button } from "./views/parts.js";
import { rowsView, textView } from "./views/rows.js";

const MAX_ROWS = 500;
const MAX_SECONDS = 60;
const MAX_DRAFT_CHARACTERS = 1_000_000;

/** The draft stays in its tab and ends with it, since a statement may hold a secret. */
const DRAFT_KEY = "shardgate.sql.draft";

export class SqlBox {
  #form = find("#sql form", HTMLFormElement);
  #statement = find("#statement", HTMLTextAreaElement);
  #runButton = find("#run", HTMLButtonElement);
  #cancelButton = find("#cancel", HTMLButtonElement);
  #choices = find("#choices", HTMLElement);
  #outcome = find("#outcome", HTMLElement);
  #result = find("#result", HTMLElement);
  #session = new SqlSession();

  /** @param {() => void} onRun */
  constructor(onRun) {
    this.#show(sessionStorage.getItem(DRAFT_KEY) ?? this.#statement.value);
    this.#showChoices();
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#runButton.ariaDisabled !== "true") {
        this.#run().then(onRun);
      }
    });
    this.#statement.addEventListener("input", () => this.#saveDraft());
    this.#statement.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
        this.#form.requestSubmit();
      }
    });
  }

  /**
   * Puts a statement in the box, for the user to run.
   *
   * @param {string} statement
   */
  suggest(statement) {
    this.#show(statement);
    this.#saveDraft();
    this.#statement.focus();
  }

  /** @param {string} statement */
  #show(statement) {
    this.#statement.value = statement;
    this.#statement.rows = Math.max(this.#statement.rows, Math.min(statement.split("\n").length + 1, 16));
  }

  /** A draft that is too long for the storage is forgotten whole. Its start alone could mean something else. */
  #saveDraft() {
    const draft = this.#statement.value;
    sessionStorage.setItem(DRAFT_KEY, draft.length > MAX_DRAFT_CHARACTERS ? "" : draft);
  }

  #showChoices() {
    const chips = Object.entries(this.#session.parameters).map(([name, value]) => {
      const label = name === "database" ? `USE ${value}` : `${name} = ${value}`;
      const forget = () => {
        this.#session.choose(name, undefined);
        this.#showChoices();
        this.#statement.focus();
      };
      const cross = button("×", { "aria-label": `Forget ${label}`, onclick: forget });
      return h("li", { key: name }, h("code", {}, label), cross);
    });
    render(this.#choices, chips);
  }

  async #run() {
    const controller = new AbortController();
    this.#cancelButton.onclick = () => controller.abort();
    this.#setRunning(true);
    render(this.#outcome, "Running…");
    try {
      await this.#runScript(this.#statement.value, controller.signal);
    } catch (thrown) {
      const { isUnanswered, message } = Failure.of(thrown);
      if (controller.signal.aborted) {
        this.#report("Cancelled. A change that had begun may still finish", undefined);
      } else {
        const reason = h("pre", { class: "failure", role: "alert" }, message);
        this.#report(isUnanswered ? "It may or may not have run" : "Failed", reason);
      }
    }
    this.#setRunning(false);
    (this.#result.hasChildNodes() ? this.#result : this.#outcome).scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {string} script
   * @param {AbortSignal} signal
   */
  async #runScript(script, signal) {
    const start = performance.now();
    const statements = statementsOf(script);
    const choices = statements.filter(isUseOrSet);
    // Tab-separated results do not show where one ends and the next begins.
    const format = statements.length - choices.length > 1 ? "PrettyCompact" : ROWS_FORMAT;
    const defaults = { default_format: format, max_execution_time: String(MAX_SECONDS) };
    const url = sqlRoute({ ...defaults, ...this.#session.parameters });
    const { outcome, view } = await resultOf(await request(url, { method: "POST", body: script, signal }));
    const forgotten = choices.filter((statement) => !this.#session.remember(statement));
    const caveat = forgotten.length > 0 ? ". This kind of USE or SET lasts only to the end of its script" : "";
    this.#report(`${outcome} in ${elapsed(performance.now() - start)}${caveat}`, view);
    this.#showChoices();
  }

  /**
   * @param {string} outcome
   * @param {Content} view
   */
  #report(outcome, view) {
    render(this.#outcome, outcome);
    render(this.#result, view);
  }

  /** @param {boolean} isRunning */
  #setRunning(isRunning) {
    if (document.activeElement === this.#cancelButton) {
      this.#runButton.focus();
    }
    this.#runButton.ariaDisabled = String(isRunning);
    this.#cancelButton.hidden = !isRunning;
  }
}

/** @param {Response} response */
async function resultOf(response) {
  const { lines, isCut } = await firstLines(response, HEADER_LINES + MAX_ROWS);
  if (lines.length === 0 && !isCut) {
    return { outcome: "Done" };
  }
  if (response.headers.get("X-ClickHouse-Format") !== ROWS_FORMAT) {
    return { outcome: isCut ? `The first ${count(lines.length, "line")}` : "Done", view: textView(lines) };
  }
  const result = parseRows(lines);
  return { outcome: `${isCut ? "The first " : ""}${count(result.rows.length, "row")}`, view: rowsView(result) };
}
