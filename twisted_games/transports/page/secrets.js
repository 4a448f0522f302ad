/**
 * Recognises text that holds a password or a key, so that the page can keep it safe.
 *
 * The page has three rules for such text:
 *
 * - It is never sent over a connection that the server has called insecure (session.js).
 * - It is never sent as chat or as a move, where other players would read it. Somebody who is used
 *   to a terminal may well type /LOGIN into either box (controls.js).
 * - It is never shown or stored when the page reports a command that was not sent (app.js).
 */

const SECRET_COMMAND = /^(say\s+|move\s+)?\/(login|register|password)\s/i;
const SECRET_COMMAND_WITHOUT_SLASH = /^(login|register|password)\s/i;

/** The page's own refusal to send a secret over a connection that others could read. */
export const INSECURE = {
  code: "insecure",
  message:
    "This connection is not encrypted, so you cannot log in or sign up here, " +
    "but you can play as a guest. " +
    "The server's host can allow logins with HTTPS or with --plain-passwords.",
};

/**
 * Tell whether `text` is /LOGIN, /REGISTER or /PASSWORD with its secret.
 *
 * @param {string} text
 */
export function isSecretCommand(text) {
  return SECRET_COMMAND.test(text);
}

/**
 * Tell whether a typed move looks like a secret. A game may take any words as a move and show them
 * to everyone, so here the command counts even without its slash.
 *
 * @param {string} text
 * @param {string[]} listedMoves The moves that the game has listed, which are nobody's secret.
 */
export function isSecretMove(text, listedMoves) {
  if (isSecretCommand(text)) return true;
  const isListed = listedMoves.some((move) => move.toLowerCase() === text.toLowerCase());
  return SECRET_COMMAND_WITHOUT_SLASH.test(text) && !isListed;
}
