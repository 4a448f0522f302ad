-- A store of format 3. Every later version must open it.
PRAGMA application_id = 1417103201;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name_key TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL    -- JSON of an AccountRecord
);
INSERT INTO "accounts" VALUES('eec0df57afe55974','ida','{"id":"eec0df57afe55974","name":"Ida","password":"$argon2id$v=19$m=19456,t=2,p=1$uen1KAVqid8n+Auxi/1UIw$c1qOVuM5tqTMImdJJJZ0k32yiopnqH9xI1PykrDQnH8","logins":["450e682546624db99a01974aafd984856a1979e6184412ec7af55c96137ce7cd"]}');
INSERT INTO "accounts" VALUES('8e6b9ad141dfa2fb','jo','{"id":"8e6b9ad141dfa2fb","name":"Jo","password":"$argon2id$v=19$m=19456,t=2,p=1$UHw1WEzJdCIbFVVGlqWPfQ$HtFrCe6OB778zsL6WYhi/zbGeNEonb8yVPT/+TRQ2B8","logins":["50327d85d9b37375a76fea6d373980eca857880d78d26e8e7101fa1f21a1e224"]}');
INSERT INTO "accounts" VALUES('6ff3ce9ee9c751ce','troll','{"id":"6ff3ce9ee9c751ce","name":"Troll","password":"$argon2id$v=19$m=19456,t=2,p=1$nW83a2PeIlyM6IvMLV3rEQ$LIBNmeZ1vSeUj5EiWo3vibgAuQGaaUX4v3Wyg7KpgCE","logins":[]}');
CREATE TABLE bans (
    id TEXT PRIMARY KEY,    -- an account's, or a guest's
    kind TEXT NOT NULL,     -- ban or mute
    record TEXT NOT NULL    -- JSON of a BanRecord
) WITHOUT ROWID;
INSERT INTO "bans" VALUES('6ff3ce9ee9c751ce','ban','{"id":"6ff3ce9ee9c751ce","name":"Troll","kind":"ban","since":1798705858.9081132,"account":true}');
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
INSERT INTO "matches" VALUES(1,'g4nv4zL6hVdso80C','tictactoe','["Ida","Jo"]','{}',0,1.7987058587798769474e+09,'[0]','finished',1,0,'[{"grid":[["#","#","#"],["O","O","."],[".",".","."]],"rows":["A","B","C"],"columns":["1","2","3"],"pieces":[[{"text":"#","shape":"cross","marked":true},{"text":"#","shape":"cross","marked":true},{"text":"#","shape":"cross","marked":true}],[{"text":"O","shape":"ring"},{"text":"O","shape":"ring"},null],[null,null,null]]}]',NULL,NULL,1,'[{"rating":1138,"change":138},{"rating":927,"change":-73}]');
INSERT INTO "matches" VALUES(2,'g4nvOvzlT53vX3mx','tictactoe','["Ida","Jo"]','{}',0,NULL,NULL,NULL,1,0,NULL,NULL,NULL,1,NULL);
INSERT INTO "matches" VALUES(3,'g4nvvb4yNjl6IY1X','guessgame','["Eve"]','{}',0,NULL,NULL,NULL,1,0,NULL,NULL,NULL,0,NULL);
CREATE TABLE members (
    key TEXT PRIMARY KEY,   -- SHA-256 of the token
    room TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,     -- person, transient, easy or hard
    account TEXT NOT NULL,  -- this and the next are empty for a guest
    login TEXT NOT NULL     -- SHA-256 of the key
) WITHOUT ROWID;
INSERT INTO "members" VALUES('146a03ead1a3a020eb1b959964527bc9fb81ff18099c6b46a32fa65c2aca0403','31nIHolXI13Uann8','Eve','person','','');
INSERT INTO "members" VALUES('26b22506519bf65e9a51e72e535f768be17f5213d5708372d5755ad2734a578d','nFUBUHs0vcHg5WHl','Gus','person','','');
INSERT INTO "members" VALUES('8e6b9ad141dfa2fb05b28f945a3ddd4f6b204c2048b8866bba3bd586f9e0bd61','IygvUoExb0U5NnKo','Jo','person','8e6b9ad141dfa2fb','50327d85d9b37375a76fea6d373980eca857880d78d26e8e7101fa1f21a1e224');
INSERT INTO "members" VALUES('eec0df57afe55974e998f9aee09cd26c055b7094c37253ebf103bd769bcf50cf','IygvUoExb0U5NnKo','Ida','person','eec0df57afe55974','450e682546624db99a01974aafd984856a1979e6184412ec7af55c96137ce7cd');
CREATE TABLE results (
    account TEXT NOT NULL,
    game TEXT NOT NULL,     -- in lower case
    rank REAL,
    since REAL NOT NULL,
    record TEXT NOT NULL,   -- JSON of Results
    PRIMARY KEY (account, game)
) WITHOUT ROWID;
INSERT INTO "results" VALUES('eec0df57afe55974','tictactoe',1138.0,1.7987058587798769474e+09,'{"account":"eec0df57afe55974","name":"Ida","game":"tictactoe","matches":1,"wins":1,"skill":[27.635389493140497,8.06590141354368],"rank":1138,"since":1798705858.779877}');
INSERT INTO "results" VALUES('8e6b9ad141dfa2fb','tictactoe',927.0,1.7987058587798769474e+09,'{"account":"8e6b9ad141dfa2fb","name":"Jo","game":"tictactoe","matches":1,"skill":[22.364610506859503,8.06590141354368],"rank":927,"since":1798705858.779877}');
CREATE TABLE rooms (
    id TEXT PRIMARY KEY,
    match INTEGER,          -- its latest; NULL while it waits for its first
    record TEXT NOT NULL    -- JSON of a RoomRecord
) WITHOUT ROWID;
INSERT INTO "rooms" VALUES('31nIHolXI13Uann8',3,'{"id":"31nIHolXI13Uann8","code":"HWZWT","name":"HWZWT","game":"guessgame","options":{},"host":"146a03ead1a3a020","players":[["146a03ead1a3a020",0]],"match":3,"opened":1798705858.7905266,"redrawn":[0,0],"used":[0,0,0.0]}');
INSERT INTO "rooms" VALUES('IygvUoExb0U5NnKo',2,'{"id":"IygvUoExb0U5NnKo","code":"TTTBZ","name":"TTTBZ","game":"tictactoe","options":{},"host":"eec0df57afe55974","players":[["eec0df57afe55974",0],["8e6b9ad141dfa2fb",1]],"match":2,"opened":1798705858.7829928,"clock":0.0,"redrawn":[0,0],"used":[0,0,0.0]}');
INSERT INTO "rooms" VALUES('nFUBUHs0vcHg5WHl',NULL,'{"id":"nFUBUHs0vcHg5WHl","code":"RLFPR","name":"RLFPR","game":"hangman","options":{"difficulty":"easy"},"host":"26b22506519bf65e","players":[["26b22506519bf65e",null]],"opened":1798705858.7934434,"private":true,"redrawn":[0,0],"used":[0,0,0.0]}');
CREATE TABLE seats (        -- those of people
    match INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,   -- an account's id, or the start of a guest's key
    PRIMARY KEY (match, seat)
) WITHOUT ROWID;
INSERT INTO "seats" VALUES(3,0,'146a03ead1a3a020');
INSERT INTO "seats" VALUES(1,1,'8e6b9ad141dfa2fb');
INSERT INTO "seats" VALUES(2,1,'8e6b9ad141dfa2fb');
INSERT INTO "seats" VALUES(1,0,'eec0df57afe55974');
INSERT INTO "seats" VALUES(2,0,'eec0df57afe55974');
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
INSERT INTO "steps" VALUES(1,0,0,'setup','','',2315584341);
INSERT INTO "steps" VALUES(1,1,0,'move','A1','',2258225482);
INSERT INTO "steps" VALUES(1,2,1,'move','B1','',2572653979);
INSERT INTO "steps" VALUES(1,3,0,'move','A2','',8214942);
INSERT INTO "steps" VALUES(1,4,1,'move','B2','',3785557338);
INSERT INTO "steps" VALUES(1,5,0,'move','A3','',1238243926);
INSERT INTO "steps" VALUES(2,0,0,'setup','','',2315584341);
INSERT INTO "steps" VALUES(2,1,0,'move','B2','',3192842145);
INSERT INTO "steps" VALUES(3,0,0,'setup','','[[501,74]]',4267830525);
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
INSERT INTO "visits" VALUES('127.0.0.1','6ff3ce9ee9c751ce',1.79870585890761017795e+09);
INSERT INTO "visits" VALUES('127.0.0.1','8e6b9ad141dfa2fb',1.79870585877229523653e+09);
INSERT INTO "visits" VALUES('127.0.0.1','eec0df57afe55974',1.79870585870949411394e+09);
INSERT INTO "visits" VALUES('192.0.2.1','6ff3ce9ee9c751ce',1000000000.0);
INSERT INTO "visits" VALUES('192.0.2.1','8e6b9ad141dfa2fb',1000000000.0);
INSERT INTO "visits" VALUES('192.0.2.1','eec0df57afe55974',1000000000.0);
CREATE INDEX finished ON matches (private, ended) WHERE ended IS NOT NULL;
CREATE INDEX finished_by_game ON matches (game, private, ended)
    WHERE ended IS NOT NULL;
CREATE INDEX seats_by_player ON seats (player, match);
CREATE INDEX standings ON results (game, rank DESC, since, record);
COMMIT;
