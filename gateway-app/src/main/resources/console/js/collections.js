/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} value
 */
export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

/**
 * Of values that are never negative.
 *
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} value
 */
export const max = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);

/** @param {string[]} items */
export const distinct = (items) => [...new Set(items)];

/**
 * The items of each key, in the order of their first.
 *
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<string, [T, ...T[]]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) {
      group.push(item);
    } else {
      groups.set(key, [item]);
    }
  }
  return [...groups.values()];
}

/**
 * Adds a figure up over the queues. A queue's destinations share its pieces, so the one that is furthest behind counts.
 *
 * @param {import("./types.js").Queue[]} destinations
 * @param {(destination: import("./types.js").Queue) => number} figure
 */
export function queueTotal(destinations, figure) {
  const queues = groupBy(destinations, (destination) => `${destination.gateway} ${destination.dataPath}`);
  return sum(queues, (queue) => max(queue, figure));
}

/**
 * @template {import("./types.js").TableName} T
 * @param {T[]} items
 */
export const byTable = (items) => groupBy(items, tableKey);

/**
 * Unlike the name as it is shown, this tells `a.b`.`c` from `a`.`b.c`.
 *
 * @param {import("./types.js").TableName} table
 */
export const tableKey = ({ database, table }) => JSON.stringify([database, table]);
