/**
 * What the buttons do.
 *
 * @import { ParkedGroup, Piece, Query, SkippedEntry, SkippedTable, State, TableName } from "./types.js"
 * @typedef {object} Action
 * @property {string} id
 * @property {string} section the panel that has its button
 * @property {string} aim what follows "Could not"
 * @property {(state: State) => boolean} isWanted whether it has something to do. A failure is shown only while it has.
 * @property {() => Promise<string | undefined>} work resolves to the good news, if there is any
 */
import { tableKey } from "./collections.js";
import { isStopped, queuesOfTable } from "./conditions.js";
import * as dialogs from "./dialogs.js";
import { count, list, nameOf } from "./format.js";
import { Failure, request, route } from "./gateway.js";
import { Notices } from "./notices.js";

export class Actions {
  notices = new Notices();

  /** @type {Set<string>} */
  #running = new Set();
  #redraw;
  #refresh;

  /**
   * @param {() => void} redraw
   * @param {() => void} refresh
   */
  constructor(redraw, refresh) {
    this.#redraw = redraw;
    this.#refresh = refresh;
  }

  /**
   * @param {"flush" | "stop" | "start"} verb
   * @param {TableName} table
   */
  ofQueue(verb, table) {
    const name = nameOf(table);
    return this.#button({
      id: `${verb} ${tableKey(table)}`,
      section: "queues",
      aim: `${verb} ${name}`,
      isWanted: ({ overview: { value: overview } }) =>
        !overview ||
        overview.gateways.some((gateway) => gateway.error) ||
        (verb === "flush"
          ? queuesOfTable(overview, table).some((queue) => queue.dataFiles > 0)
          : isStopped(overview, table) === (verb === "start")),
      work: async () => {
        await request(route(["queues", table.database, table.table, verb]), { method: "POST" });
        return {
          flush: `All that was queued for ${name} has landed.`,
          stop: `Sends of ${name} are stopped. Inserts are still accepted.`,
          start: `Sends of ${name} are started.`,
        }[verb];
      },
    });
  }

  replay() {
    return this.#button({
      id: "replay",
      section: "parked",
      aim: "replay everything",
      isWanted: ({ overview }) => overview.value?.parked.pieces !== 0,
      work: async () => {
        const response = await request(route(["parked", "replay"]), { method: "POST" });
        const { landed, stillParked } = await response.json();
        const outcome = `${count(landed, "piece")} landed`;
        if (stillParked > 0) {
          throw new Failure(`${outcome}, and the shards refused ${stillParked} again.`, response.status);
        }
        return `${outcome}.`;
      },
    });
  }

  /** @param {ParkedGroup} group */
  discardGroup(group) {
    return this.#ofParked(group, `discard ${group.key}`, "discard everything", async () => {
      if (!(await dialogs.confirmDiscardOfGroup(group))) {
        return undefined;
      }
      // Pieces that were parked while the user made up their mind are not what they agreed to.
      const url = route(["parked"], { group: group.key, until: group.lastRefusedAt });
      const response = await request(url, { method: "DELETE" });
      const { rows, kept, reason } = await response.json();
      const outcome = `Discarded ${count(rows, "row")} of ${nameOf(group)}`;
      if (kept > 0) {
        throw new Failure(`${outcome}, and kept ${count(kept, "piece")}. ${reason}`, response.status);
      }
      return rows < group.rows ? `${outcome}. The others have landed or been refused anew since.` : `${outcome}.`;
    });
  }

  /** @param {Piece} piece */
  inspect(piece) {
    return this.#ofParked(piece, `inspect ${piece.id}`, "read the rows", () => dialogs.showRows(piece));
  }

  /** @param {Piece} piece */
  discard(piece) {
    return this.#ofParked(piece, `discard ${piece.id}`, "discard the rows", async () => {
      if (!(await dialogs.confirmDiscard(piece))) {
        return undefined;
      }
      await request(route(["parked", piece.id]), { method: "DELETE" });
      return `Discarded ${count(piece.rows, "row")} of ${nameOf(piece)}.`;
    });
  }

  /** @param {Piece} batch */
  resend(batch) {
    return this.#ofParked(batch, `resend ${batch.id}`, "resend the rows", async () => {
      const choice = await dialogs.confirmResend(batch);
      if (!choice) {
        return undefined;
      }
      const parameters = { deduplicate: String(choice.deduplicate) };
      await request(route(["parked", batch.id, "resend"], parameters), { method: "POST" });
      return `Shard ${batch.shard} has taken ${count(batch.rows, "row")} of ${nameOf(batch)}.`;
    });
  }

  /** @param {Piece} batch */
  declareStored(batch) {
    return this.#ofParked(batch, `stored ${batch.id}`, "mark the rows as stored", async () => {
      if (!(await dialogs.confirmStored(batch))) {
        return undefined;
      }
      await request(route(["parked", batch.id, "stored"]), { method: "POST" });
      return `Marked ${count(batch.rows, "row")} of ${nameOf(batch)} as stored.`;
    });
  }

  /** @param {SkippedEntry} entry */
  inspectSkipped(entry) {
    return this.#ofSkipped(entry, `inspect ${entry.id}`, "read the rows", () => dialogs.showSkipped(entry));
  }

  /** @param {SkippedEntry} entry */
  discardSkipped(entry) {
    return this.#ofSkipped(entry, `discard ${entry.id}`, "discard the rows", async () => {
      if (!(await dialogs.confirmDiscardOfSkipped(entry))) {
        return undefined;
      }
      await request(route(["skipped", entry.id]), { method: "DELETE" });
      return `Discarded ${count(entry.rows, "skipped row")} of ${nameOf(entry)}.`;
    });
  }

  /** @param {SkippedTable} table */
  discardSkippedOf(table) {
    return this.#ofSkipped(table, `discard ${tableKey(table)}`, "discard everything", async () => {
      if (!(await dialogs.confirmDiscardOfSkipped(table))) {
        return undefined;
      }
      const url = route(["skipped"], { database: table.database, table: table.table, until: table.newestAt });
      const response = await request(url, { method: "DELETE" });
      /** @type {{ rows: number, silentGateways: { name: string }[] }} */
      const { rows, silentGateways } = await response.json();
      const outcome = `Discarded ${count(rows, "skipped row")} of ${nameOf(table)}`;
      if (silentGateways.length > 0) {
        const names = list(silentGateways.map((gateway) => gateway.name));
        throw new Failure(`${outcome}, but no answer came from ${names}.`, response.status);
      }
      return `${outcome}.`;
    });
  }

  /** @param {Query} query */
  kill(query) {
    return this.#button({
      id: `kill ${query.processId}`,
      section: "queries",
      aim: "kill the query",
      isWanted: ({ queries }) => queries.value?.some((each) => each.processId === query.processId) ?? true,
      work: async () => {
        if (!(await dialogs.confirmKill(query))) {
          return undefined;
        }
        await request(route(["queries", query.processId]), { method: "DELETE" });
        return `The query of ${query.user} was told to stop.`;
      },
    });
  }

  dismiss() {
    this.notices.dismiss();
    this.#redraw();
  }

  /**
   * @param {Piece | ParkedGroup} subject
   * @param {string} id
   * @param {string} aim
   * @param {Action["work"]} work
   */
  #ofParked(subject, id, aim, work) {
    const isAlike = (/** @type {ParkedGroup} */ group) =>
      tableKey(group) === tableKey(subject) && group.state === subject.state && group.code === subject.code;
    const section = subject.state === "in_doubt" ? "in-doubt" : "parked";
    const isWanted = (/** @type {State} */ { overview }) => overview.value?.parkedGroups.some(isAlike) ?? true;
    return this.#button({ id, section, aim, isWanted, work });
  }

  /**
   * @param {TableName} table
   * @param {string} id
   * @param {string} aim
   * @param {Action["work"]} work
   */
  #ofSkipped(table, id, aim, work) {
    const isWanted = (/** @type {State} */ { skipped }) =>
      skipped.value?.some((each) => tableKey(each) === tableKey(table)) ?? true;
    return this.#button({ id, section: "skipped", aim, isWanted, work });
  }

  /**
   * A button's attributes. A busy one is not `disabled`, which would take the keyboard's focus from it.
   *
   * @param {Action} action
   */
  #button(action) {
    const isRunning = this.#running.has(action.id);
    return { "aria-disabled": String(isRunning), onclick: isRunning ? undefined : () => this.#run(action) };
  }

  /** @param {Action} action */
  async #run({ id, section, aim, isWanted, work }) {
    this.#running.add(id);
    this.dismiss();
    let hasFailed = false;
    try {
      const text = await work();
      if (text) {
        this.notices.succeed(section, text);
      }
    } catch (thrown) {
      this.notices.fail(section, aim, Failure.of(thrown), isWanted);
      hasFailed = true;
    }
    this.#running.delete(id);
    this.#redraw();
    this.#refresh();
    if (hasFailed) {
      document.querySelector(".notice")?.scrollIntoView({ block: "nearest" });
    }
  }
}
