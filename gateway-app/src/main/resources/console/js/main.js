import { Actions } from "./actions.js";
import { backEndOf } from "./back-ends.js";
import { find, render } from "./dom.js";
import { watch } from "./readings.js";
import { SqlBox } from "./sql-box.js";
import { offerThemes } from "./theme.js";
import { verdictOf } from "./verdict.js";
import { chartsView } from "./views/charts.js";
import { clickHouseTablesView } from "./views/clickhouse-tables.js";
import { kafkaView } from "./views/kafka.js";
import { inDoubtView, parkedView } from "./views/parked.js";
import { noticeView } from "./views/parts.js";
import { queuesView } from "./views/queues.js";
import { shardsView } from "./views/shards.js";
import { tablesView } from "./views/tables.js";
import { verdictView } from "./views/verdict.js";

/** @type {import("./types.js").State} */
const state = { overview: {}, cluster: {}, tables: {}, nodes: {}, kafka: {} };
const refresh = watch(state, draw);
const actions = new Actions(draw, refresh);
const sqlBox = new SqlBox(refresh);

draw();
offerThemes();

function draw() {
  const verdict = verdictOf(state);
  const overview = state.overview.value;
  const panels = {
    "#cluster-name": state.cluster.value?.name,
    "#verdict": verdictView(verdict, (statement) => sqlBox.suggest(statement)),
    "#charts": overview && chartsView(overview),
    "#shards": overview && shardsView(state),
    "#queues": overview && queuesView(overview, actions),
    "#in-doubt": overview && inDoubtView(overview, actions),
    "#parked": overview && parkedView(overview, actions),
    "#tables": overview && (state.cluster.value?.backEnd === "clickhouse" ? clickHouseTablesView : tablesView)(state),
    "#kafka": overview && kafkaView(state.kafka),
    "#sql-caption": state.cluster.value && backEndOf(state).sqlCaption,
    "#notice": noticeView(actions),
  };
  for (const [selector, content] of Object.entries(panels)) {
    render(find(selector, HTMLElement), content);
  }
  document.title = `${verdict.headline} · Shardgate`;
  document.body.classList.toggle("stale", state.overview.failure !== undefined);
}
