/**
 * Reads as much of a script as the SQL box needs: where its statements end, and what its USE and SET choose.
 *
 * @typedef {string[]} Statement Its tokens, without spaces and comments.
 */

const SKIPPED = /\s+|(?:--|\/\/|#[ !]).*/y;
const TOKEN = /(['"`])(?:\\.|\1\1|(?!\1)[^\\])*\1?|(\$\w*\$).*?\2|[\w$]+|./suy;
const NAME = /^[\w$"`]/;

/** @type {Record<string, string>} */
const ESCAPES = { 0: "\0", a: "\x07", b: "\b", e: "\x1b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/**
 * @param {string} script
 * @returns {Statement[]}
 */
export function statementsOf(script) {
  /** @type {Statement} */
  let current = [];
  const statements = [current];
  for (const token of tokensOf(script)) {
    if (token === ";") {
      current = [];
      statements.push(current);
    } else if (startsData(current, token)) {
      break;
    } else {
      current.push(token);
    }
  }
  return statements.filter((statement) => statement.length > 0);
}

/** @param {Statement} statement */
export const isUseOrSet = ([verb]) => /^(use|set)$/i.test(verb ?? "");

/**
 * The URL parameters that have the effect of a USE or a SET, with `undefined` for one that returns to its default.
 * A statement that no parameters can stand for, such as SET ROLE or one with a `{name:Type}`, has none.
 *
 * @param {Statement} statement
 * @returns {[string, string | undefined][]}
 */
export function choicesOf([verb, ...rest]) {
  if (rest.some((token, i) => token === "{" && NAME.test(rest[i + 1] ?? ""))) {
    return [];
  }
  if (verb?.toLowerCase() === "use") {
    return [["database", unquoted(rest.at(-1) ?? "")]];
  }
  const assignments = splitAtCommas(rest);
  if (!assignments.every(([name = "", sign = "="]) => NAME.test(name) && sign === "=")) {
    return [];
  }
  return assignments.map(([name = "", , ...value]) => [unquoted(name), valueFrom(value)]);
}

/** @param {string[]} tokens */
function valueFrom(tokens) {
  const text = tokens.join("");
  if (text.toLowerCase() === "default") {
    return undefined;
  }
  // A flag that is named without a value is switched on.
  return tokens.length === 1 ? unquoted(text) : text || "1";
}

/** @param {string} script */
function* tokensOf(script) {
  for (let at = 0; at < script.length; ) {
    const gap = script.startsWith("/*", at) ? blockCommentAt(script, at) : matchAt(SKIPPED, script, at);
    const text = gap || matchAt(TOKEN, script, at);
    at += text.length;
    if (!gap) {
      yield text;
    }
  }
}

/**
 * @param {RegExp} sticky
 * @param {string} script
 * @param {number} at
 */
function matchAt(sticky, script, at) {
  sticky.lastIndex = at;
  return sticky.exec(script)?.[0] ?? "";
}

/**
 * Block comments nest.
 *
 * @param {string} script
 * @param {number} at
 */
function blockCommentAt(script, at) {
  const rest = script.slice(at);
  let depth = 0;
  for (const mark of rest.matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) {
      return rest.slice(0, mark.index + 2);
    }
  }
  return rest;
}

/**
 * Whatever follows an insert's format is its data, whose quotes and semicolons are not SQL's.
 *
 * @param {Statement} before
 * @param {string} token
 */
function startsData(before, token) {
  const isAfterFormat = before[0]?.toLowerCase() === "insert" && before.at(-1)?.toLowerCase() === "format";
  return isAfterFormat && /^(?!(values|select|from|as)$)\w+$/i.test(token);
}

/**
 * Commas within brackets belong to a value.
 *
 * @param {string[]} tokens
 */
function splitAtCommas(tokens) {
  /** @type {string[][]} */
  const items = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += Number("([{".includes(token)) - Number(")]}".includes(token));
    if (token === "," && depth === 0) {
      items.push([]);
    } else {
      items.at(-1)?.push(token);
    }
  }
  return items;
}

/** @param {string} token */
function unquoted(token) {
  const quote = token.charAt(0);
  if (!"'\"`".includes(quote)) {
    return token.replace(/^(\$\w*\$)(.*)\1$/s, "$2");
  }
  const escapes = new RegExp(`${quote}${quote}|(?:\\\\x[0-9a-fA-F]{2})+|\\\\.`, "gs");
  return token.slice(1, -1).replace(escapes, (pair) => (pair.startsWith(quote) ? quote : unescaped(pair)));
}

/**
 * As in ClickHouse, a backslash that escapes nothing stays, for the sake of patterns such as '\d'.
 *
 * @param {string} sequence
 */
function unescaped(sequence) {
  if (sequence.length > 2) {
    const bytes = sequence.split("\\x").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (digits) => Number.parseInt(digits, 16)));
  }
  const letter = sequence.charAt(1);
  return ESCAPES[letter] ?? ("\\'\"`/=".includes(letter) ? letter : sequence);
}
