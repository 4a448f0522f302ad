/**
 * The menu of what a player seldom does in a room, such as resigning or reading the rules.
 *
 * It is a popover, so the browser closes it on Escape or a click outside, and gives the focus back
 * to its button. A popover lies above the whole page, so it has to be told where that button is.
 */

import { hashOf, LOBBY } from "./address.js";
import { alertControls } from "./alerts.js";
import { button, confirmed, linkButton, ruleSheet } from "./controls.js";
import { icon } from "./icons.js";
import { h } from "./preact.js";
import { drawButton } from "./requests.js";
import { logOut } from "./storage.js";
import { openMoveBox } from "./typing.js";
import { mayLogIn } from "./waiting.js";

/** @import {App} from "./app.js" */
/** @import {Game} from "./types.js" */

/**
 * Draw the menu, its button, and the sheet of rules that it can open.
 *
 * @param {App} app
 * @param {Game | undefined} game
 */
export function roomMenu(app, game) {
  const { isPlaying } = app.place;
  // The sheet stands outside the menu, which closes as the sheet opens.
  const [rulesButton, sheet] = game?.description ? ruleSheet(game, [icon("help"), "Rules"]) : [];
  const buttonProps = { id: "menu-button", type: "button", popovertarget: "menu" };
  return [
    h("button", { ...buttonProps, "aria-label": "Menu", title: "Menu" }, icon("more")),
    h(
      "div",
      { id: "menu", popover: "auto", onbeforetoggle: placeBelowButton },
      h(
        "div",
        { onClick: close },
        rulesButton,
        isPlaying && button([icon("keyboard"), "Type a move"], () => openMoveBox(app)),
      ),
      h("div", null, alertControls(app)),
      h(
        "div",
        { onClick: close },
        isPlaying && [drawButton(app), resignButton(app)],
        leaveButton(app),
        accountButton(app),
      ),
    ),
    sheet,
  ];
}

/** room.css reads the two variables. */
function placeBelowButton() {
  const menu = document.getElementById("menu");
  const anchor = document.getElementById("menu-button")?.getBoundingClientRect();
  if (!menu || !anchor) return;
  menu.style.setProperty("--top", `${anchor.bottom}px`);
  menu.style.setProperty("--right", `${document.documentElement.clientWidth - anchor.right}px`);
}

function close() {
  document.getElementById("menu")?.hidePopover();
}

/** @param {App} app */
function resignButton(app) {
  const resign = () => app.act("room", "RESIGN", () => !app.place.isPlaying);
  return button([icon("flag"), "Resign"], confirmed("Give up this match?", resign));
}

/** @param {App} app */
function leaveButton(app) {
  const { place, session } = app;
  const keepsSeat = place.isPlaying && session.isLoggedIn && place.isSlow;
  if (keepsSeat) return linkButton([icon("clock"), "Later"], LOBBY);
  return button([icon("leave"), "Leave"], leaveAction(app, "room"));
}

/**
 * Make the action that leaves the room. It asks first if leaving would cost anybody something.
 *
 * @param {App} app
 * @param {string} at Where a refusal is shown.
 */
export function leaveAction(app, at) {
  const { place, session } = app;
  const leave = () => app.leave(at);
  if (place.isPlaying) return confirmed("Leave and lose?", leave);
  if (place.wouldCloseWithout(session.name)) {
    return confirmed("Leave, and close the room for everyone?", leave);
  }
  return leave;
}

/**
 * A phone hides the site's links in a room, so Log in and Log out are here too. Log out asks first,
 * in case a thumb has slipped.
 *
 * @param {App} app
 */
function accountButton(app) {
  const props = { class: "button phone-only" };
  if (app.session.isLoggedIn) {
    return button([icon("account"), "Log out"], confirmed("Log out?", logOut), props);
  }
  return mayLogIn(app) && linkButton([icon("account"), "Log in"], hashOf("account"), props);
}
