"""
Several servers on one PostgreSQL store, which together are one lobby.

A lone server never imports this package. The servers of a cluster have no port between
them: the database stores, elects, and carries their messages.

**Roles.** Every server is a `Member`. It holds its own players' connections and
sessions, but no lobby. One member at a time also runs the `Leader`, which is a `Hub`
with the cluster's only lobby. Its own sessions reach it like anybody else's. The time
for which one server leads is a *term*.

**The way of a request, there and back.**

    session -> Forwarder ---- notification ----> Leader -> lobby
                                                   | one commit: the changes,
                                                   v and an outbox row for each server
    session <- Forwarder <-- OutboxReader <---- PostgreSQL

1. The `Forwarder` numbers a session's request, and keeps it until its receipt comes.
2. At the end of the reactor's turn, the member sends its new requests to the leader's
   channel with NOTIFY.
3. The leader applies them in a batch, as any hub does.
4. The batch's commit also writes an *outbox row* for each server that has something to
   hear. It holds events, receipts, and the *snapshots* that have changed. A snapshot
   says who a session is: its name, its account and its queue.
5. The same commit notifies those servers. Each reads its new rows in order, and gives
   the events and receipts to its sessions.

**Why each request is carried out exactly once.** A notification can be lost, so a
member sends all its unanswered requests again after it has lost its connection or its
leader. Neither can double a request:

- Within a term, the leader ignores a number that it has already had from that server.
- A receipt is a part of the commit, so it exists if and only if the request was saved.
  A member that finds its leader gone first reads all its outbox rows, and that leader
  can add none. So what is still unanswered then was never carried out.

For the same reason, a member never refuses a request that it has sent until it knows
that request's fate. One that it has not sent is refused if it has waited too long.

**Elections.** Each server's `Heartbeat` is a thread that shows life four times a
second, and tries to take the store's lock. Whoever gets it leads, and commits on the
connection that holds it, so there are never two writers. The lock is free when that
connection ends: because its server has died, or because it was silent for 5 seconds and
another server cut it off. The new leader loads the rooms from the store, as at a
restart, and takes the sessions over from their saved snapshots. Their players notice
only a pause.

**What is never stored.** Passwords, keys and tokens stay on the server that holds the
player's connection, and only their hashes travel. Requests are only notifications. So
are the answers to requests that change nothing, which anyone could ask for without end.

**Versions.** All servers exchange messages of one shape, and nothing here can read
another. A server of another version is refused at its start, or stops taking part when
it finds that the cluster's version has changed.

=================== ==================================================================
`member.py`         one server's states, and its work in each turn of the reactor
`forwarder.py`      a member's requests, from a session until their receipts
`heartbeat.py`      the thread that connects, shows life and stands for election
`leader.py`         one term: the hub whose sessions are elsewhere
`followers.py`      what the leader knows of each server, and of its sessions
`outbox.py`         writing a commit's outbox rows, and reading them
`notifications.py`  LISTEN and NOTIFY: channels, long messages, and the reactor
`tokens.py`         how a lobby gives out tokens that it never sees
`games.py`          noticing that the leader has other games
=================== ==================================================================

The database's side is in `store/postgres/`: the tables in `schema.py`, the values that
pass between servers in `messages.py`, the check of versions in `versions.py`, and the
SQL that judges which servers are alive in `servers.py`.
"""
