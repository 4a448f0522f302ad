/**
 * Starts the workbench's page, and draws it again after every change.
 *
 * It is built like the players' page, whose modules draw each seat's view: functions describe the
 * whole page from the latest snapshot, and Preact changes only the elements that differ.
 *
 *     workbench.js   the snapshot, and the actions that change it
 *     bars.js        the header, and the buttons that act on the whole match
 *     problem.js     an error in the author's code
 *     table.js       which seats are shown; seat_card.js draws one
 *     timeline.js    the steps of the match
 *     attributes.js  the rules' attributes; difference.js finds what a step changed
 *     dialogs.js     a new match, and the match as a test
 */

import { h, render } from "../../transports/page/preact.js";
import { attributesPanel } from "./attributes.js";
import { header, titleOf, toolbar } from "./bars.js";
import { newMatchDialog, testDialog } from "./dialogs.js";
import { problemPanel } from "./problem.js";
import { Table } from "./table.js";
import { revealShownStep, stepByKeys, timelinePanel } from "./timeline.js";
import { Workbench } from "./workbench.js";

/** @import {Snapshot} from "./messages.js" */

const root = /** @type {HTMLElement} */ (document.getElementById("workbench"));
const workbench = new Workbench(draw);
const table = new Table(workbench);

/** The snapshot that the last `draw` showed. @type {Snapshot | null} */
let shown = null;

function draw() {
  const { snapshot, hasStopped } = workbench;
  const isNew = snapshot !== shown;
  const hadFocus = document.activeElement;
  shown = snapshot;
  if (snapshot && isNew) table.update(snapshot);

  document.title = documentTitle();
  render(snapshot ? page(snapshot) : h("main", null, hasStopped && stoppedNotice()), root);

  if (isNew) {
    revealShownStep();
    table.revealMover(hadFocus);
  }
}

/** The tab's title shows a problem, since the author's editor may be covering the page. */
function documentTitle() {
  const { snapshot, hasStopped } = workbench;
  const title = snapshot ? `${titleOf(snapshot)} · Workbench` : "Workbench";
  if (hasStopped) return `Stopped · ${title}`;
  return snapshot?.problem ? `Problem · ${title}` : title;
}

/** @param {Snapshot} snapshot */
function page(snapshot) {
  const { hasStopped } = workbench;
  const match = h(
    "div",
    { class: "match" },
    toolbar(workbench, snapshot, table.chooser(snapshot)),
    problemPanel(snapshot),
    notices(snapshot),
    table.draw(snapshot),
  );
  const panels = h(
    "div",
    { class: "panels" },
    timelinePanel(workbench, snapshot),
    attributesPanel(snapshot),
  );
  return [
    header(workbench, snapshot),
    hasStopped && stoppedNotice(),
    h("main", { inert: hasStopped }, match, panels),
    newMatchDialog(workbench, snapshot),
    testDialog(),
  ];
}

/** @param {Snapshot} snapshot */
function notices(snapshot) {
  const { text, seat } = workbench.refusal;
  return h(
    "div",
    { id: "notices", role: "status" },
    snapshot.notices.map((notice) => h("p", null, notice)),
    text && seat === null && h("p", { class: "refusal" }, text),
  );
}

function stoppedNotice() {
  return h(
    "p",
    { id: "stopped", role: "alert" },
    h("strong", null, "The workbench has stopped."),
    " Run ",
    h("code", null, "twisted-games dev"),
    " again on the same port, and this page will connect to it.",
  );
}

addEventListener("resize", revealShownStep);
stepByKeys(workbench);
await workbench.watch();
