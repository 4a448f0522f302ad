-- A store of format 3. Every later version must open it.
PRAGMA application_id = 1417103201;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name_key TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL    -- JSON of an AccountRecord
);
INSERT INTO "accounts" VALUES('82c008bddb17d08f','ida','{"id":"82c008bddb17d08f","name":"Ida","password":"$argon2id$v=19$m=19456,t=2,p=1$iRY8RfTP+sNBIH6DJ6MNIg$DadKvYpmmtiD8yVysZYV7CruU+wF+fiRcOxiGZaxeUk","logins":["66e53656dcfe9b658b2bcaf2a562543abc19aeb95771c99c46dc91412f5b720a"]}');
INSERT INTO "accounts" VALUES('31d4d641af4a779c','jo','{"id":"31d4d641af4a779c","name":"Jo","password":"$argon2id$v=19$m=19456,t=2,p=1$O53XQa1bF+MF4YBo8f5xNg$DR5AAoFaZIVvKbo1Jy3nNH65YwjwqMX21TR8QhR9ftM","logins":["231c03d8d1dc727b9893a5e5d1c58571a2ef50e4ef41dfe02cee32f4760606f4"]}');
INSERT INTO "accounts" VALUES('4aae15614ad2a544','troll','{"id":"4aae15614ad2a544","name":"Troll","password":"$argon2id$v=19$m=19456,t=2,p=1$sHH0x9LXvGzIbj07IrDgAg$xRFWTr/Gi7GXRWof6gAMkS6n2ozDPgxyjmEXJn1hR5Q","logins":[]}');
CREATE TABLE bans (
    id TEXT PRIMARY KEY,    -- an account's, or a guest's
    kind TEXT NOT NULL,     -- ban or mute
    record TEXT NOT NULL    -- JSON of a BanRecord
) WITHOUT ROWID;
INSERT INTO "bans" VALUES('4aae15614ad2a544','ban','{"id":"4aae15614ad2a544","name":"Troll","kind":"ban","since":1798756110.8101258,"account":true}');
CREATE TABLE guests (       -- one row
    last INTEGER NOT NULL   -- the highest number in a made-up name, such as guest-7
);
INSERT INTO "guests" VALUES(5);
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
INSERT INTO "matches" VALUES(1,'yS7Nk6zwBRhqHQbq','tictactoe','["Ida","Jo"]','{}',0,1.79875611077302408223e+09,'[0]','finished',1,0,'[{"grid":[["#","#","#"],["O","O","."],[".",".","."]],"rows":["A","B","C"],"columns":["1","2","3"],"pieces":[[{"text":"#","shape":"cross","marked":true},{"text":"#","shape":"cross","marked":true},{"text":"#","shape":"cross","marked":true}],[{"text":"O","shape":"ring"},{"text":"O","shape":"ring"},null],[null,null,null]]},{"seats":[{"piece":{"text":"#","shape":"cross"}},{"piece":{"text":"O","shape":"ring"}}]}]',NULL,NULL,1,'[{"rating":1138,"change":138},{"rating":927,"change":-73}]');
INSERT INTO "matches" VALUES(2,'yS7NH1yUa6HNG1GD','tictactoe','["Ida","Jo"]','{}',0,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,NULL);
INSERT INTO "matches" VALUES(3,'yS7NhniPmwjZ56QW','guessgame','["Eve"]','{}',0,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,NULL);
CREATE TABLE members (
    key TEXT PRIMARY KEY,   -- SHA-256 of the token
    room TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,     -- person, transient, easy or hard
    account TEXT NOT NULL,  -- this and the next are empty for a guest
    login TEXT NOT NULL     -- SHA-256 of the key
) WITHOUT ROWID;
INSERT INTO "members" VALUES('31d4d641af4a779c94a69f05cff6aa2f41e6808c53421974de62f28194b8ab5c','1RkDFmlkq7iQaX7g','Jo','person','31d4d641af4a779c','231c03d8d1dc727b9893a5e5d1c58571a2ef50e4ef41dfe02cee32f4760606f4');
INSERT INTO "members" VALUES('3cf3f10814c6bccd594ac9e080fe84115deeb2e2ca265c6cef83d4c05b22b89d','45aRblhbeWNas4cJ','Gus','person','','');
INSERT INTO "members" VALUES('82c008bddb17d08f7f59e9f1b0367607be7a3ba6e942c789d5a036b06f8ce9f5','1RkDFmlkq7iQaX7g','Ida','person','82c008bddb17d08f','66e53656dcfe9b658b2bcaf2a562543abc19aeb95771c99c46dc91412f5b720a');
INSERT INTO "members" VALUES('f7887f39c5a61d18773e2cdad355b206e457923f3f304a72ec6a543a6efd64d9','Tvo2DJoo4EFYjUum','Eve','person','','');
CREATE TABLE results (
    account TEXT NOT NULL,
    game TEXT NOT NULL,     -- in lower case
    rank REAL,
    since REAL NOT NULL,
    record TEXT NOT NULL,   -- JSON of Results
    PRIMARY KEY (account, game)
) WITHOUT ROWID;
INSERT INTO "results" VALUES('82c008bddb17d08f','tictactoe',1138.0,1.79875611077302408223e+09,'{"account":"82c008bddb17d08f","name":"Ida","game":"tictactoe","matches":1,"wins":1,"skill":[27.635389493140497,8.06590141354368],"rank":1138,"since":1798756110.773024,"gained_from":{"31d4d641af4a779c":137.50741010037837}}');
INSERT INTO "results" VALUES('31d4d641af4a779c','tictactoe',927.0,1.79875611077302408223e+09,'{"account":"31d4d641af4a779c","name":"Jo","game":"tictactoe","matches":1,"skill":[22.364610506859503,8.06590141354368],"rank":927,"since":1798756110.773024}');
CREATE TABLE rooms (
    id TEXT PRIMARY KEY,
    match INTEGER,          -- its latest; NULL while it waits for its first
    record TEXT NOT NULL    -- JSON of a RoomRecord
) WITHOUT ROWID;
INSERT INTO "rooms" VALUES('1RkDFmlkq7iQaX7g',2,'{"id":"1RkDFmlkq7iQaX7g","code":"XQBGP","name":"XQBGP","game":"tictactoe","options":{},"host":"82c008bddb17d08f","players":[["82c008bddb17d08f",0],["31d4d641af4a779c",1]],"match":2,"opened":1798756110.7756739,"clock":0.0}');
INSERT INTO "rooms" VALUES('45aRblhbeWNas4cJ',NULL,'{"id":"45aRblhbeWNas4cJ","code":"PPHPW","name":"PPHPW","game":"hangman","options":{"difficulty":"easy"},"host":"3cf3f10814c6bccd","players":[["3cf3f10814c6bccd",null]],"opened":1798756110.78159,"private":true}');
INSERT INTO "rooms" VALUES('Tvo2DJoo4EFYjUum',3,'{"id":"Tvo2DJoo4EFYjUum","code":"XHPZL","name":"XHPZL","game":"guessgame","options":{},"host":"f7887f39c5a61d18","players":[["f7887f39c5a61d18",0]],"match":3,"opened":1798756110.7806523}');
CREATE TABLE seats (        -- those of people
    match INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,   -- an account's id, or the start of a guest's key
    PRIMARY KEY (match, seat)
) WITHOUT ROWID;
INSERT INTO "seats" VALUES(1,1,'31d4d641af4a779c');
INSERT INTO "seats" VALUES(2,1,'31d4d641af4a779c');
INSERT INTO "seats" VALUES(1,0,'82c008bddb17d08f');
INSERT INTO "seats" VALUES(2,0,'82c008bddb17d08f');
INSERT INTO "seats" VALUES(3,0,'f7887f39c5a61d18');
CREATE TABLE steps (
    match INTEGER NOT NULL,
    step INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    kind TEXT NOT NULL,     -- setup, move, timer, resigned, left or timeout
    move TEXT NOT NULL,     -- as typed; or the other seats that departed together
    draws TEXT NOT NULL,    -- JSON, or empty
    mark INTEGER NOT NULL,  -- CRC-32 of what the seats then saw
    PRIMARY KEY (match, step)
) WITHOUT ROWID;
INSERT INTO "steps" VALUES(1,0,0,'setup','','',3413405636);
INSERT INTO "steps" VALUES(1,1,0,'move','A1','',2274409851);
INSERT INTO "steps" VALUES(1,2,1,'move','B1','',1051085840);
INSERT INTO "steps" VALUES(1,3,0,'move','A2','',2926971542);
INSERT INTO "steps" VALUES(1,4,1,'move','B2','',685302361);
INSERT INTO "steps" VALUES(1,5,0,'move','A3','',176758040);
INSERT INTO "steps" VALUES(2,0,0,'setup','','',3413405636);
INSERT INTO "steps" VALUES(2,1,0,'move','B2','',1578063919);
INSERT INTO "steps" VALUES(3,0,0,'setup','','[[501,21]]',3963399940);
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
INSERT INTO "visits" VALUES('127.0.0.1','31d4d641af4a779c',1.79875611075666594503e+09);
INSERT INTO "visits" VALUES('127.0.0.1','4aae15614ad2a544',1.79875611080808186529e+09);
INSERT INTO "visits" VALUES('127.0.0.1','82c008bddb17d08f',1.79875611072154831891e+09);
INSERT INTO "visits" VALUES('192.0.2.1','31d4d641af4a779c',1000000000.0);
INSERT INTO "visits" VALUES('192.0.2.1','4aae15614ad2a544',1000000000.0);
INSERT INTO "visits" VALUES('192.0.2.1','82c008bddb17d08f',1000000000.0);
CREATE INDEX finished ON matches (private, ended) WHERE ended IS NOT NULL;
CREATE INDEX finished_by_game ON matches (game, private, ended)
    WHERE ended IS NOT NULL;
CREATE INDEX seats_by_player ON seats (player, match);
CREATE INDEX standings ON results (game, rank DESC, since, record);
COMMIT;
