/** Lines that hold a password or a key. */

const COMMAND = /^(say\s+|move\s+)?\/(login|register|password)\s/i;
const WITHOUT_ITS_SLASH = /^(login|register|password)\s/i;

export const INSECURE = {
  code: "insecure",
  message:
    "This connection is not encrypted, so you cannot log in or sign up here, but you can play as a guest. " +
    "The server's host can allow logins with HTTPS or with --plain-passwords.",
};

/** Whether `text` is /LOGIN, /REGISTER or /PASSWORD with its secret.
 * @param {string} text */
export function isSecretCommand(text) {
  return COMMAND.test(text);
}

/** A game may take any words as a move, so there the slash does not matter.
 * @param {string} text
 * @param {string[]} moves Those that the game has listed, which are nobody's secret. */
export function isSecretMove(text, moves) {
  const isListed = moves.some((move) => move.toLowerCase() === text.toLowerCase());
  return isSecretCommand(text) || (WITHOUT_ITS_SLASH.test(text) && !isListed);
}
