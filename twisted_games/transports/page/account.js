/**
 * The screens for logging in, signing up, and looking after one's own account.
 *
 * The forms use the names and `autocomplete` values by which password managers know them. Over a
 * connection that the server has called insecure, no form asks for a password at all.
 */

import { hashOf, LOBBY } from "./address.js";
import { alertControls } from "./alerts.js";
import {
  button,
  card,
  form,
  NARROW_CARD,
  problemLine,
  typedIn,
  withWholeFlags,
} from "./controls.js";
import { icon } from "./icons.js";
import { savedAccountName, whileChangingPassword } from "./login.js";
import { h } from "./preact.js";
import { INSECURE } from "./secrets.js";
import { resultsTable } from "./standings.js";
import { logOut } from "./storage.js";

/** @import {App} from "./app.js" */
/** @import {Child, Props} from "./preact.js" */

const SHORTEST_PASSWORD = 8;
const PASSWORD_RULE =
  `A password has ${SHORTEST_PASSWORD} characters or more, ` +
  "not counting spaces at its start or end.";
const OWN_NAME_NEEDED = "That name is kept for guests and bots. Choose one of your own.";

/** A password manager offers to save a password only from a form that would be posted. */
const LOGIN_FORM = { class: "fields", method: "post" };

/**
 * Draw the player's own account or, for a guest, the form to log in or to sign up.
 *
 * @param {App} app
 * @param {boolean} isNew Whether the address asks for signing up.
 */
export function accountScreen(app, isNew) {
  const { isLoggedIn, isInsecure, hasGames } = app.session;
  // A browser must be able to log out whenever it has a key, even one that it cannot use now.
  const hasUnusedKey = savedAccountName() !== "" && (isInsecure || !hasGames);
  if (isLoggedIn || hasUnusedKey) {
    return h("div", { class: "stack narrow" }, ownAccountCard(app), passwordCard(app));
  }
  if (isInsecure) return insecureCard("screen", isNew ? "Sign up" : "Log in");
  return isNew ? signUpCard(app) : logInCard(app);
}

/**
 * This stands in place of a form that would ask for a password.
 *
 * @param {string} id
 * @param {string} title
 */
function insecureCard(id, title) {
  return card(id, title, NARROW_CARD, h("p", null, withWholeFlags(INSECURE.message)));
}

/** @param {App} app */
function logInCard(app) {
  const fields = [nameInput(""), currentPasswordInput("Password")];
  const footer = [
    "No account? ",
    h("a", { href: hashOf("account", "new") }, "Sign up"),
    ". If you forget a password, ask the server's host.",
  ];
  return guestCard(app, "Log in", logIn, fields, footer);
}

/** @param {App} app */
function signUpCard(app) {
  const { name } = app.session;
  const chosenName = /^guest-\d+$/.test(name) ? "" : name;
  const fields = [nameInput(chosenName), newPasswordInput("Password")];
  const footer = ["Have an account? ", h("a", { href: hashOf("account") }, "Log in to it")];
  return guestCard(app, "Sign up", signUp, fields, footer);
}

/**
 * The card's key gives each of the two forms its own elements, so no typed text carries over.
 *
 * @param {App} app
 * @param {string} title
 * @param {(app: App) => unknown} submit
 * @param {Child} fields
 * @param {Child} footer
 */
function guestCard(app, title, submit, fields, footer) {
  return card(
    "screen",
    title,
    { ...NARROW_CARD, key: title },
    h("p", null, "An account keeps your name, has ratings, and finds your games on any device."),
    form(
      () => submit(app),
      LOGIN_FORM,
      fields,
      problemLine(app, "account", "name"),
      h("button", { class: "primary" }, title),
    ),
    h("p", { class: "divided" }, footer),
  );
}

/** @param {App} app */
function ownAccountCard(app) {
  const { profile } = app.lists;
  const name = app.session.isLoggedIn ? app.session.name : savedAccountName();
  return card(
    "screen",
    name,
    {},
    h("div", { class: "row" }, button([icon("leave"), "Log out"], logOut), alertControls(app)),
    profile?.name === name && resultsTable(app, profile),
    problemLine(app, "account"),
  );
}

/** @param {App} app */
function passwordCard(app) {
  const { isInsecure, isLoggedIn, name } = app.session;
  if (isInsecure) return insecureCard("change", "Not encrypted");
  if (!isLoggedIn) return null;
  // This tells a password manager whose password it is.
  const hiddenName = h("input", {
    name: "username",
    autocomplete: "username",
    value: name,
    readonly: true,
    hidden: true,
  });
  const status = app.wasPasswordChanged
    ? "It is changed."
    : "Changing it logs out every other device.";
  return card(
    "change",
    "Change the password",
    {},
    form(
      (element) => changePassword(app, element),
      LOGIN_FORM,
      hiddenName,
      currentPasswordInput("Old password"),
      newPasswordInput("New password"),
      problemLine(app, "password"),
      h("button", null, "Change it"),
    ),
    h("p", { role: "status", class: "quiet" }, status),
  );
}

/** @param {string} defaultValue */
function nameInput(defaultValue) {
  return labelledInput("Name", "username", { autocomplete: "username", defaultValue });
}

/** @param {string} label */
function currentPasswordInput(label) {
  return labelledInput(label, "password", { type: "password", autocomplete: "current-password" });
}

/** @param {string} label */
function newPasswordInput(label) {
  return labelledInput(label, "new-password", {
    type: "password",
    autocomplete: "new-password",
    minlength: SHORTEST_PASSWORD,
    placeholder: `${SHORTEST_PASSWORD} characters or more`,
  });
}

/**
 * @param {string} label
 * @param {string} id
 * @param {Props} props
 */
function labelledInput(label, id, props) {
  const common = { id, name: id, required: true, autocapitalize: "none", spellcheck: false };
  return h("label", null, label, h("input", { ...common, ...props }));
}

/**
 * The browser's own checks accept a box that holds only spaces. Show a problem for one, and return
 * whether both are filled in.
 *
 * @param {App} app
 * @param {string} name
 * @param {string} password
 */
function checkFilledIn(app, name, password) {
  if (!name) app.showProblem("account", "Enter a name.");
  else if (!password) app.showProblem("account", PASSWORD_RULE);
  return Boolean(name && password);
}

/**
 * /REGISTER makes an account of the name that the player has, so the name is claimed first.
 *
 * @param {App} app
 */
async function signUp(app) {
  const name = typedIn("username");
  const password = typedIn("new-password");
  if (!checkFilledIn(app, name, password)) return;

  app.wantedName = name;
  const nameRefusal = await app.claimName();
  if (nameRefusal) {
    app.wantedName = "";
    return;
  }
  const refusal = await app.act("account", `/REGISTER ${password}`, () => app.session.isLoggedIn);
  // The server's words for this refusal are for a terminal, and name a command.
  if (refusal?.code === "bad_name") app.showProblem("account", OWN_NAME_NEEDED);
  if (!refusal) returnTo(app, app.place.code);
}

/**
 * A guest who is in a room keeps their place in it, under the account's name.
 *
 * @param {App} app
 */
async function logIn(app) {
  const name = typedIn("username");
  const password = typedIn("password");
  if (!checkFilledIn(app, name, password)) return;

  const { code } = app.place;
  const command = `/LOGIN ${name}:${password}`;
  const refusal = await app.act("account", command, () => app.session.isLoggedIn);
  if (!refusal) returnTo(app, code);
}

/**
 * @param {App} app
 * @param {string} code A room's code, or "" for the lobby.
 */
function returnTo(app, code) {
  app.navigate(code ? hashOf(code) : LOBBY);
}

/**
 * The server takes a new password only soon after a /LOGIN with the old one.
 *
 * @param {App} app
 * @param {HTMLFormElement} formElement
 */
async function changePassword(app, formElement) {
  const { name } = app.session;
  const oldPassword = typedIn("password");
  const newPassword = typedIn("new-password");
  app.wasPasswordChanged = false;
  if (!oldPassword || !newPassword) {
    app.showProblem("password", PASSWORD_RULE);
    return;
  }

  /**
   * Neither command leaves a trace to look for after a drop, so each is then sent again.
   *
   * @param {string} command
   */
  const send = (command) => app.act("password", command, () => false);

  // /LOGIN is refused during a match. A slow game keeps the seat of an account that steps out.
  if (app.place.isSlow && app.place.isRunning) await app.session.reconnectOutsideRoom();
  const loginRefusal = await send(`/LOGIN ${name}:${oldPassword}`);
  if (loginRefusal?.code === "bad_login") app.showProblem("password", "The old password is wrong.");
  if (loginRefusal) return;

  const refusal = await whileChangingPassword(() => send(`/PASSWORD ${newPassword}`));
  if (refusal) return;
  formElement.reset();
  app.wasPasswordChanged = true;
  app.draw();
}
