/** The screen for stepping through a finished match. */

import { field, fill, find, make, onClick, write } from "./dom.js";
import { drawView } from "./view.js";
import { outcome, tell } from "./words.js";

/** @import {Replay} from "./types.js" */

export class ReplayScreen {
  /** @type {Replay | null} */
  replay = null;

  constructor() {
    const slider = field("step");
    slider.addEventListener("input", () => this.#show(slider.valueAsNumber));
    onClick("back", () => this.#show(slider.valueAsNumber - 1));
    onClick("forward", () => this.#show(slider.valueAsNumber + 1));
  }

  /** @param {Replay} replay */
  open(replay) {
    this.replay = replay;
    write(find("replay-title"), `${replay.game} · ${replay.players.join(", ")}`);
    field("step").max = String(replay.states.length - 1);
    this.#show(0);
  }

  /** @param {number} step */
  #show(step) {
    const { replay } = this;
    const state = replay?.states[step];
    if (!replay || !state) return;
    const last = replay.states.length - 1;
    const result = step === last ? ` ${outcome(replay, replay.players)}` : "";
    field("step").valueAsNumber = step;
    write(find("replay-status"), `Step ${step} of ${last}.${result}`);
    fill(find("replay-view"), drawView(state.view, replay.states[step - 1]?.view).elements);
    const lines = tell(state, replay.players, null).map((line) => make("li", {}, line));
    fill(find("replay-story"), lines);
    find("back").ariaDisabled = String(step === 0);
    find("forward").ariaDisabled = String(step === last);
  }
}
