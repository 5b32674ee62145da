// Keeping the page in step with the server: saving edits, and fetching what has changed there.

import { call } from "./api.js";
import { byId } from "./dom.js";
import { toast } from "./messages.js";
import { state, update, watch } from "./state.js";

const POLL_MILLISECONDS = 200;
const REPORT_MILLISECONDS = 5000; // between reports while the model keeps changing
let exchanges = Promise.resolve();
let pendingEdits = 0;

/** Run exchanges that replace the project one after another, so that none overtakes another. */
function inTurn(exchange) {
  const result = exchanges.then(exchange);
  exchanges = result.catch(() => {});
  return result;
}

/** Send a change of the labels. The page shows it only once the server has it on the disk. */
export async function save(name, body) {
  pendingEdits += 1;
  update({ saving: true });
  try {
    const result = await inTurn(async () => {
      const confirmed = await call(name, { revision: state.project.revision, ...body });
      update({ project: confirmed.project, unsaved: "" });
      return confirmed;
    });
    toast(result.done);
    return result;
  } catch (error) {
    if (!byId("dialog").open) update({ unsaved: error.message });
    throw error;
  } finally {
    pendingEdits -= 1;
    update({ saving: pendingEdits > 0 });
  }
}

export function edit(kind, parameters) {
  return save("edit", { kind, arguments: parameters });
}

let predicted = "";
let reported = "";

/** Fetch the prediction of the recording on screen, if the recording or the model has changed. */
async function refreshPrediction() {
  const recording = state.recordingId;
  const wanted = `${recording} ${state.status?.model.version}`;
  if (!state.video || state.mode === "blind" || predicted === wanted) return;
  predicted = wanted;
  const prediction = await call("prediction", { recording }).catch(() => null);
  const isOutdated = prediction?.version < state.prediction?.version;
  if (recording !== state.recordingId || isOutdated) return;
  if (prediction) {
    const decode = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    prediction.probabilities = prediction.probabilities.map(decode);
  }
  update({ prediction });
}

let [isReporting, reportedAt] = [false, 0];

/** Fetch the estimates for each class. They can be slow, so nothing else waits for them. */
async function refreshReport() {
  const wanted = `${state.project.revision} ${state.status.model.version}`;
  // While the model is being refitted, the user waits for its predictions more than for this.
  const canWait = state.status.model.fitting && Date.now() - reportedAt < REPORT_MILLISECONDS;
  if (isReporting || canWait || reported === wanted) return;
  isReporting = true;
  try {
    update({ report: await call("report") });
    [reported, reportedAt] = [wanted, Date.now()];
  } finally {
    isReporting = false;
  }
}

async function refresh() {
  const status = await call("status");
  if (status.revision !== state.project?.revision) {
    await inTurn(async () => update({ project: await call("project") }));
  }
  if (JSON.stringify(status) !== JSON.stringify(state.status)) update({ status });
  update({ offline: "" });
  refreshReport().catch(() => {});
}

async function poll() {
  await refresh().catch(() => {
    const advice = "Start `actionwords label` again, and open the new address that it prints.";
    update({ offline: `The app has stopped. All confirmed edits are saved. ${advice}` });
  });
  setTimeout(poll, state.offline || document.hidden ? 2000 : POLL_MILLISECONDS);
}

/** Load the project, and keep following the server. */
export async function startSync() {
  watch(["recordingId"], () => {
    predicted = "";
  });
  watch(["video", "status", "mode"], refreshPrediction);
  addEventListener("beforeunload", (event) => {
    if (state.saving || state.draft.length) event.preventDefault();
  });
  await poll();
}
