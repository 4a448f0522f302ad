-- A store as format 1 wrote it. Never edit it: every later version must open it.
PRAGMA application_id = 1417103201;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
);
INSERT INTO "matches" VALUES(1,'XPu6Me3FtRA55jSx','tictactoe','["Ann","Bob"]','{}',0,1798200000.0,'[0]','finished');
INSERT INTO "matches" VALUES(2,'XPu6rftIeAhPS6f9','tictactoe','["Bob","Ann"]','{}',0,NULL,NULL,NULL);
INSERT INTO "matches" VALUES(3,'XPu6IhgJRkQEcEob','tictactoe','["Zoë","李明"]','{}',1,1798200006.0,'[1]','timeout');
INSERT INTO "matches" VALUES(4,'XPu6dDcmuU2FoCNv','guessgame','["Cat"]','{}',0,1798200007.0,'[]','resigned');
INSERT INTO "matches" VALUES(5,'XPu6DAJPdZLo13em','guessgame','["Cat"]','{}',0,NULL,NULL,NULL);
INSERT INTO "matches" VALUES(6,'XPu6t7ApUM7x9l3X','hangman','["Dan","Eve"]','{"difficulty":"hard"}',0,1798200008.0,'[]','finished');
INSERT INTO "matches" VALUES(7,'XPu6hc8slog4tUfj','hangman','["Fay","Gus","bot-10"]','{"difficulty":"easy"}',0,NULL,NULL,NULL);
CREATE TABLE members (
    key TEXT PRIMARY KEY,   -- SHA-256 of the token
    room TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,     -- person, transient, easy or hard
    seated INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO "members" VALUES('35712f669e9e8ac621f61d886d13d88003f93fd5cfffa5e092ad2738dab4d058','QfoaAAI2TRe0f9Ug','Bob','person',1);
INSERT INTO "members" VALUES('4f7a52961392f2596d41521cf4e0d41ca140644174b9130e6f6f005d942fb7fd','aGk8GT4T6jq764yb','Fay','person',1);
INSERT INTO "members" VALUES('7118a7be60e53ddf9ed5af0dde8bdf9200962d9ac9828021c2e73472cad013d3','QfoaAAI2TRe0f9Ug','Ann','person',1);
INSERT INTO "members" VALUES('8178a8a41b8167f65276b764b4194cec42a9691cf6bc3a4f970b5cff4631c2c1','aGk8GT4T6jq764yb','bot-10','easy',1);
INSERT INTO "members" VALUES('981b045c42581069a2eb943349c7a65a9d1038a3ba6989dc1deb88b0d2005d85','aGk8GT4T6jq764yb','Hal','person',0);
INSERT INTO "members" VALUES('cb29e6462a08af334788293c7840058ac6a38a9490974a8c5edbe6adb9458c82','aGk8GT4T6jq764yb','Gus','person',1);
INSERT INTO "members" VALUES('fdbf15f0642cb63cd0a8c71cc2e1e5e3e05ade5b244dd23a433f1f6477335032','E4BONu9vbRDE2F76','Cat','person',1);
CREATE TABLE rooms (        -- from a room's first match until it closes
    id TEXT PRIMARY KEY,
    code TEXT NOT NULL,
    name TEXT NOT NULL,
    clock REAL,
    host TEXT NOT NULL,     -- a name, as of the latest match
    match INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO "rooms" VALUES('E4BONu9vbRDE2F76','FTWLJ','FTWLJ',NULL,'Cat',5);
INSERT INTO "rooms" VALUES('QfoaAAI2TRe0f9Ug','CBVLT','CBVLT',NULL,'Ann',2);
INSERT INTO "rooms" VALUES('aGk8GT4T6jq764yb','GLTZG','GLTZG',600.0,'Fay',7);
CREATE TABLE steps (
    match INTEGER NOT NULL,
    step INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    kind TEXT NOT NULL,     -- setup, move, resigned, left or timeout
    move TEXT NOT NULL,     -- as typed
    draws TEXT NOT NULL,    -- JSON, or empty
    mark INTEGER NOT NULL,  -- CRC-32 of what the seats then saw
    PRIMARY KEY (match, step)
) WITHOUT ROWID;
INSERT INTO "steps" VALUES(1,0,0,'setup','','',770567072);
INSERT INTO "steps" VALUES(1,1,0,'move','A1','',3420713842);
INSERT INTO "steps" VALUES(1,2,1,'move','B1','',3151294178);
INSERT INTO "steps" VALUES(1,3,0,'move','a2','',2560209725);
INSERT INTO "steps" VALUES(1,4,1,'move','B2','',3775784945);
INSERT INTO "steps" VALUES(1,5,0,'move','3a','',663110357);
INSERT INTO "steps" VALUES(2,0,0,'setup','','',770567072);
INSERT INTO "steps" VALUES(2,1,0,'move','B2','',2014180826);
INSERT INTO "steps" VALUES(2,2,1,'move','A1','',3841753453);
INSERT INTO "steps" VALUES(3,0,0,'setup','','',770567072);
INSERT INTO "steps" VALUES(3,1,0,'timeout','','',3197961765);
INSERT INTO "steps" VALUES(4,0,0,'setup','','[[501,269]]',4267830525);
INSERT INTO "steps" VALUES(4,1,0,'move','250','',2858684781);
INSERT INTO "steps" VALUES(4,2,0,'resigned','','',1425238117);
INSERT INTO "steps" VALUES(5,0,0,'setup','','[[501,348]]',4267830525);
INSERT INTO "steps" VALUES(5,1,0,'move','100','',1784888935);
INSERT INTO "steps" VALUES(6,0,0,'setup','','[["pick",["STEAK"]]]',3729549247);
INSERT INTO "steps" VALUES(6,1,0,'move','word wrong','',3433177481);
INSERT INTO "steps" VALUES(6,2,1,'move','e','',1831163870);
INSERT INTO "steps" VALUES(6,3,1,'move','word wrong','',2763588005);
INSERT INTO "steps" VALUES(7,0,0,'setup','','[["pick",["CELERY"]]]',2337452801);
INSERT INTO "steps" VALUES(7,1,0,'move','word wrong','',4231659625);
CREATE INDEX finished ON matches (private, ended) WHERE ended IS NOT NULL;
COMMIT;
