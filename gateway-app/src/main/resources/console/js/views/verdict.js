import { h } from "../dom.js";
import { button, reason } from "./parts.js";

/** Shapes as well as colours tell the tones apart. */
const SYMBOLS = {
  neutral: "M7 12h.01M12 12h.01M17 12h.01",
  accent: "M12 7.5v9M7.5 12h9",
  good: "M7.5 12.5l3 3 6-6.5",
  warning: "M12 7v6M12 17v.01",
  critical: "M8.5 8.5l7 7M15.5 8.5l-7 7",
};

/**
 * @param {import("../verdict.js").Verdict} verdict
 * @param {(statement: string) => void} suggest
 */
export function verdictView({ tone, headline, summary, findings, example }, suggest) {
  const text = h("div", {}, h("h1", { "aria-live": "polite" }, headline), h("p", {}, summary));
  const offer = !!example && button("Start with an example", { class: "primary", onclick: () => suggest(example) });
  return h(
    "div",
    { class: "card verdict", "data-tone": tone },
    h("header", {}, symbol(tone), text, offer),
    h("ul", {}, findings.map(findingView)),
  );
}

/** @param {import("../findings.js").Finding} finding */
function findingView({ tone, title, advice, reason: words, section }) {
  return h(
    "li",
    { class: "finding", "data-tone": tone, key: section },
    symbol(tone),
    h("div", {}, h("h2", {}, title), h("p", {}, advice), words && reason(words)),
    section && h("a", { class: "button", href: `#${section}` }, "Details"),
  );
}

/** @param {import("../types.js").Tone} tone */
function symbol(tone) {
  return h("svg", { class: "symbol", viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: SYMBOLS[tone] }));
}
