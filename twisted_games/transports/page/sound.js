/**
 * The chime that says "your move", and the switch that turns it off.
 *
 * The chime is two soft notes, made with Web Audio. A browser lets a page start its audio only
 * during a tap or a key press, so the first of those prepares it, and until then the page is
 * silent. Between chimes the audio is suspended, which spares a phone's battery.
 *
 * The switch belongs to the device and not to the person, so it outlasts a log-out.
 */

import { sharedStorage } from "./storage.js";

/** Each note's pitch in hertz, and the seconds after which it begins. */
const NOTES = [
  { pitch: 587, delay: 0 },
  { pitch: 880, delay: 0.09 },
];
const VOLUME = 0.12;
const SILENCE = 0.0001;
const ATTACK_SECONDS = 0.01;
const NOTE_SECONDS = 0.35;
const SUSPEND_AFTER_MS = 2000;

/** @type {AudioContext | null} */
let audio = null;
let suspendTimer = 0;

/** Tell whether the chime is switched on, as it is at first. */
export function isSoundOn() {
  return sharedStorage.sound !== "off";
}

/**
 * Switch the chime on or off, in every tab. Switching it on plays it, as a sample.
 *
 * @param {boolean} isOn
 */
export function setSound(isOn) {
  if (isOn) delete sharedStorage.sound;
  else sharedStorage.sound = "off";
  prepareAudio();
  chime();
}

/** Play the chime, if it is switched on and the browser allows it. */
export function chime() {
  if (!audio || !isSoundOn()) return;
  audio.resume().catch(() => {});
  for (const { pitch, delay } of NOTES) playNote(audio, pitch, audio.currentTime + delay);
  suspendSoon();
}

/**
 * @param {AudioContext} context
 * @param {number} pitch
 * @param {number} start
 */
function playNote(context, pitch, start) {
  const envelope = new GainNode(context, { gain: SILENCE });
  envelope.gain.setValueAtTime(SILENCE, start);
  envelope.gain.linearRampToValueAtTime(VOLUME, start + ATTACK_SECONDS);
  envelope.gain.exponentialRampToValueAtTime(SILENCE, start + NOTE_SECONDS);

  const tone = new OscillatorNode(context, { frequency: pitch });
  tone.connect(envelope).connect(context.destination);
  tone.start(start);
  tone.stop(start + NOTE_SECONDS);
}

function prepareAudio() {
  if (audio || !isSoundOn() || !("AudioContext" in window)) return;
  audio = new AudioContext();
  suspendSoon();
}

function suspendSoon() {
  clearTimeout(suspendTimer);
  suspendTimer = setTimeout(() => audio?.suspend().catch(() => {}), SUSPEND_AFTER_MS);
}

addEventListener("click", prepareAudio, { capture: true });
addEventListener("keydown", prepareAudio, { capture: true });
