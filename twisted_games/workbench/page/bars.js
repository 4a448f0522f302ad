/**
 * The two bars at the top: the header, which tells of the file, and the toolbar of the match.
 */

import { button, classes } from "../../transports/page/controls.js";
import { icon } from "../../transports/page/icons.js";
import { h } from "../../transports/page/preact.js";
import { formatPlayerCount } from "../../transports/page/words.js";
import { copyAsTest, openNewMatch } from "./dialogs.js";
import { gameOf, nameOfFile, seatsToMove } from "./workbench.js";

/** @import {Child} from "../../transports/page/preact.js" */
/** @import {Snapshot} from "./messages.js" */
/** @import {Workbench} from "./workbench.js" */

/**
 * Give the game's title, or "Workbench" while no game has been loaded.
 *
 * @param {Snapshot} snapshot
 */
export function titleOf(snapshot) {
  return gameOf(snapshot)?.title || snapshot.game || "Workbench";
}

/**
 * Draw the header.
 *
 * @param {Workbench} workbench
 * @param {Snapshot} snapshot
 */
export function header(workbench, snapshot) {
  const { hasStopped } = workbench;
  const settings = describeSettings(snapshot);
  return h(
    "header",
    null,
    h("h1", null, titleOf(snapshot)),
    h("p", { id: "file", role: "status" }, fileStatus(workbench, snapshot)),
    h("p", { class: "settings quiet", title: settings }, settings),
    button("New match…", () => openNewMatch(workbench, snapshot), {
      off: hasStopped || !snapshot.games.length,
    }),
    button([icon("copy"), "Copy as a test"], () => copyAsTest(workbench, snapshot), {
      off: !snapshot.test,
    }),
  );
}

/**
 * Each load has an element of its own, so that it lights up afresh.
 *
 * @param {Workbench} workbench
 * @param {Snapshot} snapshot
 */
function fileStatus({ reloadedAt, hasStopped }, { file, loads, problem }) {
  const isBroken = problem?.kind === "load";
  let news = reloadedAt ? `reloaded at ${reloadedAt.toLocaleTimeString()}` : "is watched";
  if (isBroken) news = "does not load";
  if (hasStopped) news = "is not watched";
  const className = classes((isBroken || hasStopped) && "broken", reloadedAt && "reloaded");
  const name = h("code", null, nameOfFile(file));
  return h("span", { key: loads, class: className, title: file }, name, " ", news);
}

/** @param {Snapshot} snapshot */
function describeSettings({ game, players, options, seed, match }) {
  if (!game) return "";
  const choices = Object.entries(options).map(([name, value]) => `${name}=${value}`);
  const origin = match ? `stored match ${match}` : `seed ${seed}`;
  return [formatPlayerCount([players]), ...choices, origin].join(" · ");
}

/**
 * Draw the choice of seats, and the buttons that take a step.
 *
 * @param {Workbench} workbench
 * @param {Snapshot} snapshot
 * @param {Child} chooser
 */
export function toolbar(workbench, snapshot, chooser) {
  const { seats, end, timer } = snapshot;
  if (!seats.length) return null;
  const timerText = timer === null ? "Run out the clock" : `Run out the timer (${timer} s)`;
  return h(
    "div",
    { class: "toolbar" },
    chooser,
    h(
      "div",
      { class: "steps" },
      workbench.isBusy && h("span", { class: "busy quiet" }, "Waiting for the rules…"),
      button("Random move", () => workbench.act({ type: "random" }), {
        off: !seatsToMove(snapshot).length,
      }),
      button([icon("clock"), timerText], () => workbench.act({ type: "timer" }), {
        off: end !== null,
      }),
    ),
  );
}
