// node colyseus.js serve PORT, or: node colyseus.js load PORT MATCHES

import { TIE, isOver, matches, port, report, role, tally } from "./common.js";

async function serve() {
  const { Room, Server } = await import("@colyseus/core");
  const { schema, t } = await import("@colyseus/schema");
  const { WebSocketTransport } = await import("@colyseus/ws-transport");
  const State = schema(
    { cells: t.array("uint8"), step: t.uint8(), first: t.uint8(), over: t.boolean() },
    "State",
  );

  class TicTacToe extends Room {
    maxClients = 2;
    patchRate = null; // No timer: a patch goes out after each move.
    asked = new Set();

    onCreate() {
      const state = new State({ cells: Array(9).fill(0), step: 0, first: 0, over: false });
      this.state = state;
      this.onMessage("move", (client, cell) => {
        const seat = this.clients.indexOf(client);
        if (state.over || seat !== (state.first + state.step) % 2 || state.cells[cell] !== 0) return;
        state.cells[cell] = seat + 1;
        state.step++;
        state.over = isOver(state.cells);
        this.broadcastPatch();
      });
      this.onMessage("rematch", (client) => {
        if (!state.over || this.asked.add(client).size < 2) return;
        this.asked.clear();
        for (let cell = 0; cell < 9; cell++) state.cells[cell] = 0;
        Object.assign(state, { step: 0, first: 1 - state.first, over: false });
        this.broadcastPatch();
      });
    }
  }

  const server = new Server({ transport: new WebSocketTransport(), greet: false });
  server.define("tictactoe", TicTacToe);
  await server.listen(port, "127.0.0.1");
  console.log("Ready");
}

async function load() {
  const { Client } = await import("@colyseus/sdk");
  const client = new Client(`ws://127.0.0.1:${port}`);
  const tables = [];
  while (tables.length < matches) {
    const first = await client.create("tictactoe");
    tables.push([first, await client.joinById(first.roomId)]);
  }
  for (const rooms of tables) {
    rooms.forEach((room, seat) =>
      room.onStateChange(({ step, first, over }) => {
        if (seat === 0 && step) tally.moves++;
        if (over) room.send("rematch");
        else if (seat === (first + step) % 2) room.send("move", TIE[step]);
      }),
    );
    rooms[0].send("move", TIE[0]);
  }
  report();
}

await { serve, load }[role]();
