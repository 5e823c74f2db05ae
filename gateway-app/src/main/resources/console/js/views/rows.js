import { h } from "../dom.js";

const NUMERIC = /^(Nullable\()?(U?Int|Float|Decimal)/;
const SCROLLER = { class: "rows", tabindex: 0, role: "group", "aria-label": "Result" };

/** @param {import("../rows.js").Rows} result */
export function rowsView({ names, types, rows }) {
  const kinds = types.map((type) => (NUMERIC.test(type) ? "numeric" : undefined));
  const head = names.map((name, i) =>
    h("th", { scope: "col", class: kinds[i] }, name, types[i] && h("small", {}, types[i])),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      {},
      row.map((value, i) => h("td", { class: kinds[i] }, value ?? h("span", { class: "null" }, "NULL"))),
    ),
  );
  return h("div", SCROLLER, h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)));
}

/** @param {string[]} lines */
export function textView(lines) {
  return h("div", SCROLLER, h("pre", {}, lines.join("\n")));
}
