/**
 * The login that this browser keeps, and how it is ended.
 *
 * When a player logs in, the server gives a key: a long random secret that /LOGIN accepts in place
 * of the password. The browser stores the account's name and the key, never the password, and all
 * its tabs share them. In this page, "a login" is the text `name:key`, as /LOGIN takes it.
 *
 * Changing the password. A new password ends every key, and only the tab that asked gets a new
 * one. The other tabs are told that they are logged out, perhaps before the new key is stored. So
 * the tab that asks first stores a mark, and the others wait until the mark has gone.
 *
 * Logging out. The browser forgets the login at once, even with the network down. The old
 * connection is then handed to `endLogin`, which holds the key in memory only, and tries until the
 * server has ended it. If the page is closed first, the key stays valid, but nobody has it.
 *
 * A mute follows a connection through a log-out, to the guest that it then becomes. The page has
 * gone on with a new connection by then, so it resumes as that guest.
 */

import { eventIn } from "./connection.js";
import { keyOf, readList, sharedStorage, writeList } from "./storage.js";

/** @import {Connection} from "./connection.js" */

/** A mark that is older than this was left by a tab that closed while changing the password. */
const LONGEST_CHANGE_MS = 30000;
const POLL_MS = 100;

/** The refusals after which another try may succeed. */
const TEMPORARY_REFUSALS = ["too_fast", "not_saved", "server_error", "server_full", "shutdown"];

/** Give the stored login as `name:key`, or "" if there is none. */
export function savedLogin() {
  return readList("login").join(":");
}

/** Give the name of the stored login's account, or "" if there is none. */
export function savedAccountName() {
  const [name = ""] = /** @type {string[]} */ (readList("login"));
  return name;
}

/**
 * Store a login for all tabs, in place of any other.
 *
 * @param {string} name
 * @param {string} key
 */
export function saveLogin(name, key) {
  writeList("login", [name, key]);
}

/**
 * Call `listener` whenever another tab changes the stored login, until `signal` aborts.
 *
 * @param {() => void} listener
 * @param {AbortSignal} signal
 */
export function watchLogin(listener, signal) {
  /** @param {StorageEvent} event */
  function onStorage(event) {
    if (event.key === keyOf("login")) listener();
  }
  addEventListener("storage", onStorage, { signal });
}

/**
 * Run `change`, and meanwhile let the other tabs know that the key is about to be replaced.
 *
 * @template Outcome
 * @param {() => Promise<Outcome>} change It asks the server for a new password.
 */
export async function whileChangingPassword(change) {
  const mark = keyOf("changing");
  sharedStorage[mark] = String(Date.now());
  const outcome = await change();
  delete sharedStorage[mark];
  return outcome;
}

/** Tell whether any tab is changing the password now. */
export function isPasswordChanging() {
  const began = sharedStorage[keyOf("changing")];
  if (began === undefined) return false;
  return Math.abs(Date.now() - Number(began)) < LONGEST_CHANGE_MS;
}

/** Wait until no tab is changing the password. */
export async function waitForPasswordChange() {
  while (isPasswordChanging()) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/**
 * Take over a connection, end a login on the server through it, and then dispose of it.
 *
 * @param {Connection} connection
 * @param {string} login The login to end, or "" if there is none.
 * @param {boolean} isLoggedIn Whether the connection's present socket is logged in.
 * @param {(token: string) => void} resumeAsMuted It is given the token of a muted guest.
 */
export function endLogin(connection, login, isLoggedIn, resumeAsMuted) {
  /**
   * Send a command, and return its answer if it succeeded. If not, reconnect or give up.
   *
   * @param {string} command
   */
  async function attempt(command) {
    const answer = await connection.ask(command);
    if (!answer.refusal) return answer;
    if (TEMPORARY_REFUSALS.includes(answer.refusal.code)) connection.reconnectLater();
    else connection.dispose();
    return null;
  }

  async function sendLogOut() {
    const answer = await attempt("/LOGOUT");
    if (!answer) return;
    const guest = eventIn(answer, "hello");
    if (guest && eventIn(answer, "notice")?.code === "muted") resumeAsMuted(guest.token);
    connection.dispose();
  }

  /** Only a socket that has logged in with a key can end that key. */
  async function logInAndOut() {
    const hello = eventIn(await connection.ask("JSON"), "hello");
    if (!hello) {
      connection.reconnectLater();
    } else if (hello.insecure || !login) {
      connection.dispose();
    } else if (await attempt(`/LOGIN ${login}`)) {
      await sendLogOut();
    }
  }

  connection.handOver({
    onOpen: logInAndOut,
    onEvent() {},
    onLateChanged() {},
    onLost() {},
    wantsPings: () => false,
  });
  if (isLoggedIn) sendLogOut();
  else if (login) connection.connect();
  else connection.dispose();
}
