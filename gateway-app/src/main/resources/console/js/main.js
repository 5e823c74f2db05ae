import { Actions } from "./actions.js";
import { holdAnchor } from "./anchor.js";
import { backEndOf } from "./back-ends.js";
import { find, render } from "./dom.js";
import { watch } from "./readings.js";
import { ignoreRepeatedPresses } from "./repeats.js";
import { SqlBox } from "./sql-box.js";
import { offerThemes } from "./theme.js";
import { verdictOf } from "./verdict.js";
import { chartsView } from "./views/charts.js";
import { clickHouseTablesView } from "./views/clickhouse-tables.js";
import { failuresView } from "./views/failures.js";
import { gatewaysView } from "./views/gateways.js";
import { kafkaView } from "./views/kafka.js";
import { inDoubtView, parkedView } from "./views/parked.js";
import { noticeView } from "./views/parts.js";
import { queriesView } from "./views/queries.js";
import { queuesView } from "./views/queues.js";
import { shardsView } from "./views/shards.js";
import { skippedView } from "./views/skipped.js";
import { tablesView } from "./views/tables.js";
import { verdictView } from "./views/verdict.js";

/** @type {import("./types.js").State} */
const state = { overview: {}, cluster: {}, tables: {}, nodes: {}, failures: {}, queries: {}, skipped: {} };
const { pieces, skipped, refresh } = watch(state, draw);
const actions = new Actions(draw, refresh);
const sqlBox = new SqlBox(refresh);
const returnToAnchor = holdAnchor();

draw();
offerThemes();
ignoreRepeatedPresses();

function draw() {
  const verdict = verdictOf(state);
  const overview = state.overview.value;
  const isClickHouse = state.cluster.value?.backEnd === "clickhouse";
  const notice = actions.notices.current(state);
  const panels = {
    "cluster-name": state.cluster.value?.name,
    verdict: verdictView(verdict, (statement) => sqlBox.suggest(statement)),
    charts: overview && chartsView(overview),
    gateways: overview && gatewaysView(overview),
    shards: overview && shardsView(state),
    queues: overview && queuesView(overview, actions),
    "in-doubt": overview && inDoubtView(overview, pieces, actions),
    parked: overview && parkedView(overview, pieces, actions),
    skipped: overview && skippedView(state.skipped, overview, skipped, actions),
    failures: overview && failuresView(state.failures, overview),
    tables: overview && (isClickHouse ? clickHouseTablesView : tablesView)(state),
    kafka: overview && kafkaView(overview),
    "sql-caption": state.cluster.value && backEndOf(state).sqlCaption,
    queries: overview && queriesView(state.queries, overview, actions),
  };
  for (const [id, content] of Object.entries(panels)) {
    render(find(`#${id}`, HTMLElement), content, notice?.section === id && noticeView(notice, () => actions.dismiss()));
  }
  render(find("#announcement", HTMLElement), notice?.text);
  document.title = `${verdict.headline} · Shardgate`;
  document.body.classList.toggle("stale", state.overview.failure !== undefined);

  const awaited = Object.values(state).filter((reading) => !isClickHouse || reading !== state.nodes);
  returnToAnchor(awaited.every(({ value, failure }) => value ?? failure));
}
