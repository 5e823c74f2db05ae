/**
 * What the buttons do.
 *
 * @import { Piece, TableName, Tone } from "./types.js"
 */
import { tableKey } from "./collections.js";
import { confirmDiscard, confirmResend, confirmStored, showRows } from "./dialogs.js";
import { count, nameOf } from "./format.js";
import { Failure, request, route } from "./gateway.js";

const GOOD_NEWS_MS = 6000;

export class Actions {
  /** @type {{ tone: Tone, text: string } | undefined} how the last one went */
  notice;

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
    return this.#action(`${verb} ${tableKey(table)}`, `${verb} ${name}`, async () => {
      await request(route(["queues", table.database, table.table, verb]), { method: "POST" });
      return {
        flush: `All that was queued for ${name} has landed.`,
        stop: `Sends of ${name} are stopped. Inserts are still accepted.`,
        start: `Sends of ${name} are started.`,
      }[verb];
    });
  }

  replay() {
    return this.#action("replay", "replay everything", async () => {
      const response = await request(route(["parked", "replay"]), { method: "POST" });
      const { landed, stillParked } = await response.json();
      const outcome = `${count(landed, "piece")} landed`;
      if (stillParked > 0) {
        throw new Failure(`${outcome}, and the shards refused ${stillParked} again.`, response.status);
      }
      return `${outcome}.`;
    });
  }

  /** @param {Piece} piece */
  inspect(piece) {
    return this.#action(`inspect ${piece.id}`, "read the rows", () => showRows(piece));
  }

  /** @param {Piece} piece */
  discard(piece) {
    return this.#action(`discard ${piece.id}`, "discard the rows", async () => {
      if (!(await confirmDiscard(piece))) {
        return undefined;
      }
      await request(route(["parked", piece.id]), { method: "DELETE" });
      return `Discarded ${count(piece.rows, "row")} of ${nameOf(piece)}.`;
    });
  }

  /** @param {Piece} batch */
  resend(batch) {
    return this.#action(`resend ${batch.id}`, "resend the rows", async () => {
      const choice = await confirmResend(batch);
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
    return this.#action(`stored ${batch.id}`, "mark the rows as stored", async () => {
      if (!(await confirmStored(batch))) {
        return undefined;
      }
      await request(route(["parked", batch.id, "stored"]), { method: "POST" });
      return `Marked ${count(batch.rows, "row")} of ${nameOf(batch)} as stored.`;
    });
  }

  dismiss() {
    this.notice = undefined;
    this.#redraw();
  }

  /**
   * A button's attributes. A busy one is not `disabled`, which would take the keyboard's focus from it.
   *
   * @param {string} id
   * @param {string} aim what follows "Could not"
   * @param {() => Promise<string | undefined>} work
   */
  #action(id, aim, work) {
    const isRunning = this.#running.has(id);
    return { "aria-disabled": String(isRunning), onclick: isRunning ? undefined : () => this.#run(id, aim, work) };
  }

  /**
   * @param {string} id
   * @param {string} aim
   * @param {() => Promise<string | undefined>} work
   */
  async #run(id, aim, work) {
    this.#running.add(id);
    this.dismiss();
    try {
      const text = await work();
      if (text) {
        this.#announce(text);
      }
    } catch (thrown) {
      this.notice = { tone: "critical", text: `Could not ${aim}. ${Failure.of(thrown).message}` };
    }
    this.#running.delete(id);
    this.#redraw();
    this.#refresh();
  }

  /**
   * Good news goes away by itself. Bad news stays.
   *
   * @param {string} text
   */
  #announce(text) {
    this.notice = { tone: "good", text };
    const notice = this.notice;
    setTimeout(() => this.notice === notice && this.dismiss(), GOOD_NEWS_MS);
  }
}
