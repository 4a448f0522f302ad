// node boardgame.js serve PORT, or: node boardgame.js load PORT MATCHES

import { createRequire } from "node:module";
import { TIE, isOver, matches, port, report, role, tally } from "./common.js";

const require = createRequire(import.meta.url);

function serve() {
  const { Server } = require("boardgame.io/server");
  const { INVALID_MOVE } = require("boardgame.io/core");
  const game = {
    name: "tictactoe",
    disableUndo: true,
    setup: () => ({ cells: Array(9).fill(0) }),
    turn: { minMoves: 1, maxMoves: 1 },
    moves: {
      mark({ G, playerID }, cell) {
        if (G.cells[cell] !== 0) return INVALID_MOVE;
        G.cells[cell] = Number(playerID) + 1;
        // A finished match cannot start again, so the rematch is free: the board is wiped.
        if (isOver(G.cells)) G.cells = Array(9).fill(0);
      },
    },
  };
  const { app } = Server({ games: [game], origins: [] });
  // Server.run would listen on every interface.
  app.server.listen(port, "127.0.0.1", () => console.log("Ready"));
}

// Its own client would spend the load's core on running the game a second time.
async function load() {
  const { io } = require("socket.io-client");
  const join = (match, player) =>
    new Promise((resolve) => {
      const url = `http://127.0.0.1:${port}/tictactoe`;
      const socket = io(url, { transports: ["websocket"], forceNew: true });
      const act = ({ _stateID: step, ctx }) => {
        if (player === "0" && step) tally.moves++;
        if (ctx.currentPlayer !== player) return;
        const payload = { type: "mark", args: [TIE[step % 9]], playerID: player };
        socket.emit("update", { type: "MAKE_MOVE", payload }, step, match, player);
      };
      socket.on("update", (_, state) => act(state));
      socket.once("sync", (_, { state }) => resolve(() => act(state)));
      socket.emit("sync", match, player, undefined, 2);
    });
  const starts = [];
  for (let match = 0; match < matches; match++) {
    for (const player of "01") starts.push(await join(`match-${match}`, player));
  }
  for (const start of starts) start();
  report();
}

await { serve, load }[role]();
