-- A store of format 3. Every later version must open it.
PRAGMA application_id = 1417103201;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name_key TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL    -- JSON of an AccountRecord
);
INSERT INTO "accounts" VALUES('dfc23c54011dd874','ida','{"id":"dfc23c54011dd874","name":"Ida","password":"$argon2id$v=19$m=19456,t=2,p=1$+XtuvenuqpkyEk9i+3HNTg$nh0ghmnO1Yf1n39XK8H+cHfdD3BROnHmVYrs6L4YssA","logins":["fc33220dc48a5bdcda53b4e2701b4b7ab1811b452840f5ce077c476515b5e394"]}');
INSERT INTO "accounts" VALUES('187349fe9e1d1910','jo','{"id":"187349fe9e1d1910","name":"Jo","password":"$argon2id$v=19$m=19456,t=2,p=1$RtatrjI5U9cK2KRT5oV+jQ$x1AOxkVEYl4ccJRmEcYSFOMXGSWMsqW1xcJhnrOkvSg","logins":["e6cf6abff5568bd28d81023b07528b5a2d326064340c8788ed7a57b7923692a0"]}');
INSERT INTO "accounts" VALUES('8a3bd9051102ba43','troll','{"id":"8a3bd9051102ba43","name":"Troll","password":"$argon2id$v=19$m=19456,t=2,p=1$+fCR2hQzISPP1SwV8vGivQ$dVjRxCmkKCT3NxuqgQGCbzPtSsWDSeDS5q5YksIm+tE","logins":[]}');
CREATE TABLE bans (
    id TEXT PRIMARY KEY,    -- an account's, or a guest's
    kind TEXT NOT NULL,     -- ban or mute
    record TEXT NOT NULL    -- JSON of a BanRecord
) WITHOUT ROWID;
INSERT INTO "bans" VALUES('8a3bd9051102ba43','ban','{"id":"8a3bd9051102ba43","name":"Troll","kind":"ban","since":1798756736.4863706,"account":true}');
CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    game TEXT NOT NULL,
    names TEXT NOT NULL,    -- JSON, by seat
    options TEXT NOT NULL,  -- JSON
    private INTEGER NOT NULL,
    ended REAL,             -- Unix time; this and the next two are NULL until the end
    winners TEXT,           -- JSON
    reason TEXT
, version INTEGER NOT NULL DEFAULT 1, tie INTEGER NOT NULL DEFAULT 0, last_view TEXT, scores TEXT, stood_in TEXT, rated INTEGER NOT NULL DEFAULT 0, ratings TEXT);
INSERT INTO "matches" VALUES(1,'YrFU12cNqiDBno7k','tictactoe','["Ida","Jo"]','{}',0,1.79875673631298804286e+09,'[0]','finished',1,0,'[{"grid":[["#","#","#"],["O","O","."],[".",".","."]],"rows":["A","B","C"],"columns":["1","2","3"],"pieces":[[{"text":"#","shape":"cross","marked":true},{"text":"#","shape":"cross","marked":true},{"text":"#","shape":"cross","marked":true}],[{"text":"O","shape":"ring"},{"text":"O","shape":"ring"},null],[null,null,null]]},{"seats":[{"piece":{"text":"#","shape":"cross"}},{"piece":{"text":"O","shape":"ring"}}]}]',NULL,NULL,1,'[{"rating":1138,"change":138},{"rating":927,"change":-73}]');
INSERT INTO "matches" VALUES(2,'YrFUF2u6VkM1a9Su','tictactoe','["Ida","Jo"]','{}',0,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO "matches" VALUES(3,'YrFU3RffjAI462Ym','guessgame','["Eve"]','{}',0,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,NULL);
CREATE TABLE members (
    key TEXT PRIMARY KEY,   -- SHA-256 of the token
    room TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,     -- person, transient, easy or hard
    account TEXT NOT NULL,  -- this and the next are empty for a guest
    login TEXT NOT NULL     -- SHA-256 of the key
) WITHOUT ROWID;
INSERT INTO "members" VALUES('187349fe9e1d191006e475483c807af28c559163533a3df8cb09a68d0117b336','03ITgILfyiqZxLDI','Jo','person','187349fe9e1d1910','e6cf6abff5568bd28d81023b07528b5a2d326064340c8788ed7a57b7923692a0');
INSERT INTO "members" VALUES('dfc23c54011dd874ecad004d96ba6596b084668087a2dee06d2979800c850bf6','03ITgILfyiqZxLDI','Ida','person','dfc23c54011dd874','fc33220dc48a5bdcda53b4e2701b4b7ab1811b452840f5ce077c476515b5e394');
INSERT INTO "members" VALUES('ef1f616bf7c5a7789633fedb51e0340985d4948d3ff2f5baa5f715cd3571ed0b','MFeO2FfwuJaoFBUa','Gus','person','','');
INSERT INTO "members" VALUES('f9ad7e3cab92cb92ce84c8c7d2bd420dad8ae582e2f8ea7bbfe0d4ba9b093c60','MM8lghFTAH1bCBGv','Eve','person','','');
CREATE TABLE results (
    account TEXT NOT NULL,
    game TEXT NOT NULL,     -- in lower case
    rank REAL,
    since REAL NOT NULL,
    record TEXT NOT NULL,   -- JSON of Results
    PRIMARY KEY (account, game)
) WITHOUT ROWID;
INSERT INTO "results" VALUES('dfc23c54011dd874','tictactoe',1138.0,1.79875673631298804286e+09,'{"account":"dfc23c54011dd874","name":"Ida","game":"tictactoe","matches":1,"wins":1,"skill":[27.635389493140497,8.06590141354368],"rank":1138,"since":1798756736.312988,"gained_from":{"187349fe9e1d1910":137.50741010037837}}');
INSERT INTO "results" VALUES('187349fe9e1d1910','tictactoe',927.0,1.79875673631298804286e+09,'{"account":"187349fe9e1d1910","name":"Jo","game":"tictactoe","matches":1,"skill":[22.364610506859503,8.06590141354368],"rank":927,"since":1798756736.312988}');
CREATE TABLE rooms (
    id TEXT PRIMARY KEY,
    match INTEGER,          -- its latest; NULL while it waits for its first
    record TEXT NOT NULL    -- JSON of a RoomRecord
) WITHOUT ROWID;
INSERT INTO "rooms" VALUES('03ITgILfyiqZxLDI',2,'{"id":"03ITgILfyiqZxLDI","code":"DGCFS","name":"DGCFS","game":"tictactoe","options":{},"host":"dfc23c54011dd874","players":[["dfc23c54011dd874",0],["187349fe9e1d1910",1]],"match":2,"opened":1798756736.329335,"clock":0.0}');
INSERT INTO "rooms" VALUES('MFeO2FfwuJaoFBUa',NULL,'{"id":"MFeO2FfwuJaoFBUa","code":"DJKHJ","name":"DJKHJ","game":"hangman","options":{"difficulty":"easy"},"host":"ef1f616bf7c5a778","players":[["ef1f616bf7c5a778",null]],"opened":1798756736.3894024,"private":true}');
INSERT INTO "rooms" VALUES('MM8lghFTAH1bCBGv',3,'{"id":"MM8lghFTAH1bCBGv","code":"NGGTP","name":"NGGTP","game":"guessgame","options":{},"host":"f9ad7e3cab92cb92","players":[["f9ad7e3cab92cb92",0]],"match":3,"opened":1798756736.3773954}');
CREATE TABLE seats (        -- those of people
    match INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,   -- an account's id, or the start of a guest's key
    PRIMARY KEY (match, seat)
) WITHOUT ROWID;
INSERT INTO "seats" VALUES(1,1,'187349fe9e1d1910');
INSERT INTO "seats" VALUES(2,1,'187349fe9e1d1910');
INSERT INTO "seats" VALUES(1,0,'dfc23c54011dd874');
INSERT INTO "seats" VALUES(2,0,'dfc23c54011dd874');
INSERT INTO "seats" VALUES(3,0,'f9ad7e3cab92cb92');
CREATE TABLE steps (
    match INTEGER NOT NULL,
    step INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    kind TEXT NOT NULL,     -- setup, move, timer, undo, resigned, left or timeout
    move TEXT NOT NULL,     -- as typed; or the other seats that departed together
    draws TEXT NOT NULL,    -- JSON, or empty
    mark INTEGER NOT NULL,  -- CRC-32 of what the seats then saw
    PRIMARY KEY (match, step)
) WITHOUT ROWID;
INSERT INTO "steps" VALUES(1,0,0,'setup','','',1674183530);
INSERT INTO "steps" VALUES(1,1,0,'move','A1','',1358775576);
INSERT INTO "steps" VALUES(1,2,1,'move','B1','',1964626469);
INSERT INTO "steps" VALUES(1,3,0,'move','A2','',1632356335);
INSERT INTO "steps" VALUES(1,4,1,'move','B2','',2589065219);
INSERT INTO "steps" VALUES(1,5,0,'move','A3','',3649368377);
INSERT INTO "steps" VALUES(2,0,0,'setup','','',1674183530);
INSERT INTO "steps" VALUES(2,1,0,'move','B2','',2912863337);
INSERT INTO "steps" VALUES(3,0,0,'setup','','[[501,392]]',3963399940);
CREATE TABLE unreported (   -- finished matches that on_result is still owed
    match INTEGER PRIMARY KEY
);
INSERT INTO "unreported" VALUES(1);
CREATE TABLE unscrubbed (   -- a row while a deleted account may have left traces
    id INTEGER PRIMARY KEY
);
CREATE TABLE visits (       -- those of the last day
    address TEXT NOT NULL,
    account TEXT NOT NULL,  -- an account's id, or empty for any guest
    seen REAL NOT NULL,     -- Unix time
    PRIMARY KEY (address, account)
) WITHOUT ROWID;
INSERT INTO "visits" VALUES('127.0.0.1','187349fe9e1d1910',1.7987567362628846168e+09);
INSERT INTO "visits" VALUES('127.0.0.1','8a3bd9051102ba43',1.798756736485784769e+09);
INSERT INTO "visits" VALUES('127.0.0.1','dfc23c54011dd874',1.79875673617344856262e+09);
INSERT INTO "visits" VALUES('192.0.2.1','187349fe9e1d1910',1000000000.0);
INSERT INTO "visits" VALUES('192.0.2.1','8a3bd9051102ba43',1000000000.0);
INSERT INTO "visits" VALUES('192.0.2.1','dfc23c54011dd874',1000000000.0);
CREATE INDEX finished ON matches (private, ended) WHERE ended IS NOT NULL;
CREATE INDEX finished_by_game ON matches (game, private, ended)
    WHERE ended IS NOT NULL;
CREATE INDEX seats_by_player ON seats (player, match);
CREATE INDEX standings ON results (game, rank DESC, since, record);
COMMIT;
