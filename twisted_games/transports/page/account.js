/** The screens for logging in, signing up, and looking after one's account. */

import { to } from "./address.js";
import { button, card, field, form, problem, withWholeFlags } from "./controls.js";
import * as key from "./login.js";
import { h } from "./preact.js";
import { INSECURE } from "./secrets.js";
import { resultsTable } from "./standings.js";
import { endEpoch } from "./storage.js";

/** @import {App} from "./app.js"
 * @import {Props} from "./preact.js" */

const SHORTEST = 8;
const PASSWORD_RULE = `A password has ${SHORTEST} characters or more, not counting spaces at its start or end.`;
const NARROW = { class: "card narrow" };
/** A password manager knows a login by a form that would be posted. */
const FIELDS = { class: "fields", method: "post" };

/** @param {App} app
 * @param {boolean} isNew */
export function accountScreen(app, isNew) {
  const { account, insecure, name, games } = app.session;
  const isLoggedIn = account || (key.owner() !== "" && (insecure || !games.length));
  if (isLoggedIn) {
    const below = insecure ? insecureCard("change", "Not encrypted") : account && passwordCard(app);
    return h("div", { class: "stack narrow" }, ownCard(app), below);
  }
  if (insecure) return insecureCard("screen", isNew ? "Sign up" : "Log in");
  return card(
    "screen",
    isNew ? "Sign up" : "Log in",
    { ...NARROW, key: isNew },
    h("p", null, "An account keeps your name, has ratings, and finds your games on any device."),
    form(
      () => (isNew ? signUp : logIn)(app),
      FIELDS,
      input("Name", "username", { autocomplete: "username", defaultValue: isNew && !/^guest-\d+$/.test(name) ? name : "" }),
      isNew ? newPassword("Password") : input("Password", "password", { type: "password", autocomplete: "current-password" }),
      problem(app, "account", "name"),
      h("button", { class: "primary" }, isNew ? "Sign up" : "Log in"),
    ),
    h(
      "p",
      { class: "divided" },
      isNew
        ? ["Have an account? ", h("a", { href: to("account") }, "Log in to it")]
        : ["No account? ", h("a", { href: to("account", "new") }, "Sign up"), ". If you forget a password, ask the server's host."],
    ),
  );
}

/** It stands in place of a form that would ask for a password.
 * @param {string} id
 * @param {string} title */
function insecureCard(id, title) {
  return card(id, title, NARROW, h("p", null, withWholeFlags(INSECURE.message)));
}

/** Log out is here whenever the browser has a key, even if that cannot be used.
 * @param {App} app */
function ownCard(app) {
  const { profile } = app.lists;
  const name = app.session.account ? app.session.name : key.owner();
  return card(
    "screen",
    name,
    {},
    profile?.name === name && resultsTable(app, profile),
    h("div", { class: "row" }, h("a", { class: "button", href: "#" }, "Back to the lobby"), button("Log out", endEpoch)),
    problem(app, "account"),
  );
}

/** @param {App} app */
function passwordCard(app) {
  const { name } = app.session;
  return card(
    "change",
    "Change the password",
    {},
    form(
      (element) => changePassword(app, element),
      FIELDS,
      h("input", { name: "username", autocomplete: "username", value: name, readonly: true, hidden: true }),
      input("Old password", "password", { type: "password", autocomplete: "current-password" }),
      newPassword("New password"),
      problem(app, "password"),
      h("button", null, "Change it"),
    ),
    h("p", { role: "status", class: "quiet" }, app.passwordChanged ? "It is changed." : "Changing it logs out every other device."),
  );
}

/** @param {string} label */
function newPassword(label) {
  const props = { type: "password", autocomplete: "new-password", minlength: SHORTEST };
  return input(label, "new-password", { ...props, placeholder: `${SHORTEST} characters or more` });
}

/** @param {string} label
 * @param {string} id
 * @param {Props} props */
function input(label, id, props) {
  return h("label", null, label, h("input", { id, name: id, required: true, autocapitalize: "none", spellcheck: false, ...props }));
}

/** @param {string} id */
function typed(id) {
  return field(id)?.value.trim() ?? "";
}

/** The browser's own checks count the spaces that `typed` removes. Returns whether it complained.
 * @param {App} app
 * @param {string} at
 * @param {...string} passwordIds */
function refuseBlanks(app, at, ...passwordIds) {
  if (field("username") && !typed("username")) {
    app.complain(at, "Enter a name.");
    return true;
  }
  if (passwordIds.some((id) => !typed(id))) {
    app.complain(at, PASSWORD_RULE);
    return true;
  }
  return false;
}

/** @param {App} app */
async function signUp(app) {
  if (refuseBlanks(app, "account", "new-password")) return;
  const password = typed("new-password");
  app.wantedName = typed("username");
  if (await app.takeName()) return void (app.wantedName = "");
  if (await app.act("account", `/REGISTER ${password}`, () => app.session.account)) return;
  app.show(app.place.code ? to(app.place.code) : "#");
}

/** One who is in a room keeps their place in it, under the account's name.
 * @param {App} app */
async function logIn(app) {
  if (refuseBlanks(app, "account", "password")) return;
  const line = `/LOGIN ${typed("username")}:${typed("password")}`;
  const room = app.place.code;
  if (await app.act("account", line, () => app.session.account)) return;
  app.show(room ? to(room) : "#");
}

/** @param {App} app
 * @param {HTMLFormElement} element */
async function changePassword(app, element) {
  const [{ name }, old, wanted] = [app.session, typed("password"), typed("new-password")];
  app.passwordChanged = false;
  if (refuseBlanks(app, "password", "password", "new-password")) return;
  // Nobody logs in from a match. A slow one keeps the seat of an account that steps out.
  if (app.place.isSlow && app.place.running) await app.session.renew();
  const refusal = await app.act("password", `/LOGIN ${name}:${old}`, () => false);
  if (refusal?.code === "bad_login") app.complain("password", "The old password is wrong.");
  if (refusal) return;
  if (await key.changing(() => app.act("password", `/PASSWORD ${wanted}`, () => false))) return;
  element.reset();
  app.passwordChanged = true;
  app.draw();
}
