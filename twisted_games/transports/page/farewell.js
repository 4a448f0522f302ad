/**
 * Ends a login on the server, after the browser has forgotten it.
 *
 * Logging out does not wait for the network. The old connection is handed over to this module,
 * which holds the key in memory only, and tries until the server has ended it. If the page
 * is closed first, the key stays valid, but nobody has it.
 */

/** @import {Link} from "./connection.js" */

/** The refusals after which another try may succeed. */
const PASSING = ["too_fast", "not_saved", "server_error", "server_full", "shutdown"];

/** @param {Link} link
 * @param {string} login What LOGIN takes, or nothing.
 * @param {boolean} isLoggedIn Whether the link's present connection is. */
export function endLogin(link, login, isLoggedIn) {
  /** @param {string} line */
  async function carryOut(line) {
    const { refusal } = await link.ask(line);
    if (refusal && PASSING.includes(refusal.code)) link.tryAgain();
    else if (refusal) link.dispose();
    return !refusal;
  }

  async function logOut() {
    if (await carryOut("/LOGOUT")) link.dispose();
  }

  async function logInAndOut() {
    const hello = (await link.ask("JSON")).events.find((event) => event.event === "hello");
    if (!hello) link.tryAgain();
    else if (hello.insecure || !login) link.dispose();
    else if (await carryOut(`/LOGIN ${login}`)) await logOut();
  }

  link.handOver({ opened: logInAndOut, heard() {}, changed() {}, lost() {}, matters: () => false });
  if (isLoggedIn) logOut();
  else if (login) link.connect();
  else link.dispose();
}
