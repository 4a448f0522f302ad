-- The rows of format-2.sql, as version 0.1.0 kept them in PostgreSQL.
CREATE SCHEMA twisted_games;
CREATE TABLE twisted_games.accounts (
    id text NOT NULL,
    name_key text,
    record text
);
CREATE TABLE twisted_games.bans (
    id text NOT NULL,
    kind text,
    record text
);
CREATE TABLE twisted_games.cards (
    session bigint NOT NULL,
    record text NOT NULL
);
CREATE TABLE twisted_games.format (
    number integer
);
CREATE TABLE twisted_games.leader (
    pid integer NOT NULL,
    channel text NOT NULL,
    games text NOT NULL,
    guests bigint NOT NULL
);
CREATE TABLE twisted_games.letters (
    server integer NOT NULL,
    number bigint NOT NULL,
    body bytea NOT NULL
)
WITH (vacuum_truncate='false', toast.vacuum_truncate='false');
ALTER TABLE ONLY twisted_games.letters ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE TABLE twisted_games.matches (
    number bigint NOT NULL,
    id text,
    game text,
    names text,
    options text,
    private integer,
    version bigint,
    rated integer,
    ended double precision,
    winners text,
    reason text,
    tie integer,
    last_view text,
    scores text,
    stood_in text,
    ratings text
);
CREATE TABLE twisted_games.members (
    key text NOT NULL,
    room text,
    name text,
    kind text,
    account text,
    login text
);
CREATE TABLE twisted_games.results (
    account text NOT NULL,
    game text NOT NULL,
    rank double precision,
    since double precision,
    record text
);
CREATE TABLE twisted_games.rooms (
    id text NOT NULL,
    match bigint,
    record text
);
CREATE TABLE twisted_games.seats (
    match bigint NOT NULL,
    seat integer NOT NULL,
    player text
);
CREATE TABLE twisted_games.servers (
    id integer NOT NULL,
    seen timestamp with time zone DEFAULT now() NOT NULL,
    since timestamp with time zone DEFAULT pg_postmaster_start_time() NOT NULL
);
ALTER TABLE twisted_games.servers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME twisted_games.servers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    MAXVALUE 100000000
    CACHE 1
    CYCLE
);
CREATE TABLE twisted_games.steps (
    match bigint NOT NULL,
    step integer NOT NULL,
    seat integer,
    kind text,
    move text,
    draws text,
    mark bigint
);
INSERT INTO twisted_games.accounts VALUES ('d7c5d83c80c2d15d', 'ida', '{"id":"d7c5d83c80c2d15d","name":"Ida","password":"$argon2id$v=19$m=19456,t=2,p=1$GRuvtHPPoRFzsj9j7Bys5Q$i1wbjkm0xZ9YJtMjgNfXyMOcU2YZLxWfYgr/VbnNOS4","logins":["c60a4c1981d7a4beb16cefcd5f678ec1ebdcf7d19c3b577a0ca0ddd05a063c8f"]}');
INSERT INTO twisted_games.accounts VALUES ('8ca9aaea0eea9a90', 'jo', '{"id":"8ca9aaea0eea9a90","name":"Jo","password":"$argon2id$v=19$m=19456,t=2,p=1$tSxEDtXo3uE/HWP/PC4LVQ$uAwXphYkKA9qnszOT2KqULUvw7Yk7KMQkT/LmZ/Kh6w","logins":["479ae32a3111f49cf9d74e10845e724e55dbdb31a919fdf3dbddd25be0185e4e"]}');
INSERT INTO twisted_games.accounts VALUES ('9545d11d269e573b', 'troll', '{"id":"9545d11d269e573b","name":"Troll","password":"$argon2id$v=19$m=19456,t=2,p=1$WyaNp0AE3V1U/UB7PTTGQg$AsClpBOlsQ6qJsa2jCZvVRvGdfbRphTrvCOj05Ng0Qg","logins":[]}');
INSERT INTO twisted_games.bans VALUES ('9545d11d269e573b', 'ban', '{"id":"9545d11d269e573b","name":"Troll","kind":"ban","since":1798300000.0,"account":true,"addresses":["203.0.113.9"]}');
INSERT INTO twisted_games.format VALUES (2);
INSERT INTO twisted_games.leader VALUES (0, '', '', 0);
INSERT INTO twisted_games.matches VALUES (1, '2M1YY6jDG41TXWyg', 'tictactoe', '["Ann","Bob"]', '{}', 0, 1, 0, 1798276377.299322, '[]', 'finished', 1, '[{"grid":[["#","O","#"],["#","O","O"],["O","#","#"]],"rows":["A","B","C"],"columns":["1","2","3"]}]', NULL, NULL, NULL);
INSERT INTO twisted_games.matches VALUES (2, '2M1YaIMGqpq0uqLX', 'tictactoe', '["Bob","Ann"]', '{}', 0, 1, 0, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL);
INSERT INTO twisted_games.matches VALUES (3, '2M1YiEYbGvJDxYsc', 'tictactoe', '["Zoë","李明"]', '{}', 1, 1, 0, 1798276377.3130045, '[1]', 'resigned', 0, '[{"grid":[[".",".","."],[".",".","."],[".",".","."]],"rows":["A","B","C"],"columns":["1","2","3"]}]', NULL, NULL, NULL);
INSERT INTO twisted_games.matches VALUES (4, '2M1YpqsHSGB6m7f7', 'hangman', '["Dan","Eve"]', '{"difficulty":"hard"}', 0, 1, 0, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL);
INSERT INTO twisted_games.matches VALUES (5, '2M1Yivg1Doeyheid', 'guessgame', '["Cat"]', '{}', 0, 1, 0, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL);
INSERT INTO twisted_games.matches VALUES (6, 'tTou3ztwTknrkJCn', 'tictactoe', '["Ida","Jo"]', '{}', 1, 1, 1, 1798300000, '[0]', 'finished', 0, '[{"grid":[["#","#","#"],["O","O","."],[".",".","."]],"rows":["A","B","C"],"columns":["1","2","3"],"pieces":[[{"text":"#","shape":"cross","marked":true},{"text":"#","shape":"cross","marked":true},{"text":"#","shape":"cross","marked":true}],[{"text":"O","shape":"ring"},{"text":"O","shape":"ring"},null],[null,null,null]]}]', NULL, NULL, '[{"rating":1138,"change":138},{"rating":927,"change":-73}]');
INSERT INTO twisted_games.matches VALUES (7, 'tTouYtQe2K2mEW76', 'tictactoe', '["Jo","Ida"]', '{}', 1, 1, 1, NULL, NULL, NULL, 0, NULL, NULL, NULL, NULL);
INSERT INTO twisted_games.members VALUES ('2d103230e5e7a91ac6e9f777f8ba3e6519f400db4e7f299b63b18e638ef7e92d', 'EMG16rIIwticM3vy', 'Dan', 'person', '', '');
INSERT INTO twisted_games.members VALUES ('31bde2ac5818d16d3717611b7492ae6b686b176fc219d9fb8fcba7495c53561f', '151EQJLz3spPTyMT', 'Gus', 'person', '', '');
INSERT INTO twisted_games.members VALUES ('348eb09ee01029a4f8b41d0a49d54d22642b1ef6d81bb14b14710df87a62199a', 'izsajOHkBfgrMkmM', 'Ann', 'person', '', '');
INSERT INTO twisted_games.members VALUES ('3c2fe8181003f3cb14b19e6cef57c7ad9c03c8630db96b73b60511019783e157', 'EMG16rIIwticM3vy', 'Fay', 'person', '', '');
INSERT INTO twisted_games.members VALUES ('6623ffc08391ab0a66646e143c30126ca02657bce18d16616551cd64e65bb9d0', 'hLLfZSqf2BZ56LkB', 'Ida', 'person', 'd7c5d83c80c2d15d', '');
INSERT INTO twisted_games.members VALUES ('8a9e60785e632c062dfa24514c8b83c04d4429e3e9b98128b87572d218750354', 'EMG16rIIwticM3vy', 'Eve', 'person', '', '');
INSERT INTO twisted_games.members VALUES ('8ca9aaea0eea9a908fc53b8908ad86dff448cfec5c6bc45e3ddcad260669bec1', 'hLLfZSqf2BZ56LkB', 'Jo', 'person', '8ca9aaea0eea9a90', '479ae32a3111f49cf9d74e10845e724e55dbdb31a919fdf3dbddd25be0185e4e');
INSERT INTO twisted_games.members VALUES ('95aaf1a4f96396702d692b83af9842c40a5ebf31daee9dd8887ae16776b6536e', 'izsajOHkBfgrMkmM', 'Bob', 'person', '', '');
INSERT INTO twisted_games.members VALUES ('ade1c967c901b73bae9c549e22a24fd187c9145af3a1d29730bb20a43d4dc638', '05jcJAUMe1wTQtIb', 'Cat', 'person', '', '');
INSERT INTO twisted_games.members VALUES ('b6ee85120e11985c9f752ae4312d1903adb8fb49e691937cbfca8ee7f2e54f20', 'GFerRmymQ4PdYHe1', 'Zoë', 'person', '', '');
INSERT INTO twisted_games.members VALUES ('bc6b10d04dfc7eeddc9250829541bb62d53e56c57826f4b225fa6b3bac18ad6d', 'GFerRmymQ4PdYHe1', '李明', 'person', '', '');
INSERT INTO twisted_games.members VALUES ('e791b153b02f2010b36fb0cf8c56741391dac0305890ab5765c1378dfd0c7af2', '151EQJLz3spPTyMT', 'bot-13', 'easy', '', '');
INSERT INTO twisted_games.results VALUES ('d7c5d83c80c2d15d', 'tictactoe', 1138, 1798300000, '{"account":"d7c5d83c80c2d15d","name":"Ida","game":"tictactoe","matches":1,"wins":1,"skill":[27.635389493140497,8.06590141354368],"rank":1138,"since":1798300000.0}');
INSERT INTO twisted_games.results VALUES ('8ca9aaea0eea9a90', 'tictactoe', 927, 1798300000, '{"account":"8ca9aaea0eea9a90","name":"Jo","game":"tictactoe","matches":1,"skill":[22.364610506859503,8.06590141354368],"rank":927,"since":1798300000.0}');
INSERT INTO twisted_games.rooms VALUES ('05jcJAUMe1wTQtIb', 5, '{"id":"05jcJAUMe1wTQtIb","code":"BRQTH","name":"BRQTH","game":"guessgame","options":{},"host":"ade1c967c901b73b","players":[["ade1c967c901b73b",0]],"match":5,"opened":1798276377.3340514,"redrawn":[2,1015235042],"used":[0,0,0.0]}');
INSERT INTO twisted_games.rooms VALUES ('151EQJLz3spPTyMT', NULL, '{"id":"151EQJLz3spPTyMT","code":"PQRRQ","name":"PQRRQ","game":"hangman","options":{"difficulty":"easy"},"host":"31bde2ac5818d16d","players":[["31bde2ac5818d16d",null],["e791b153b02f2010",null]],"opened":1798276377.3384814,"clock":90.0,"kicked":["18c6ac557e119195"],"redrawn":[0,0]}');
INSERT INTO twisted_games.rooms VALUES ('EMG16rIIwticM3vy', 4, '{"id":"EMG16rIIwticM3vy","code":"MFFSF","name":"MFFSF","game":"hangman","options":{"difficulty":"hard"},"host":"2d103230e5e7a91a","players":[["2d103230e5e7a91a",0],["8a9e60785e632c06",1]],"match":4,"opened":1798276377.3201296,"clock":86400.0,"redrawn":[2,2242615295],"used":[0,0,0.0]}');
INSERT INTO twisted_games.rooms VALUES ('GFerRmymQ4PdYHe1', 3, '{"id":"GFerRmymQ4PdYHe1","code":"KXKJJ","name":"KXKJJ","game":"tictactoe","options":{},"host":"b6ee85120e11985c","players":[["b6ee85120e11985c",0],["bc6b10d04dfc7eed",1]],"match":3,"opened":1798276377.3103416,"private":true,"asked":["bc6b10d04dfc7eed"],"redrawn":[0,0]}');
INSERT INTO twisted_games.rooms VALUES ('hLLfZSqf2BZ56LkB', 7, '{"id":"hLLfZSqf2BZ56LkB","code":"WBZFV","name":"WBZFV","game":"tictactoe","options":{},"host":"d7c5d83c80c2d15d","players":[["8ca9aaea0eea9a90",0],["d7c5d83c80c2d15d",1]],"match":7,"opened":1798300000.0,"private":true,"clock":86400.0,"redrawn":[0,0],"used":[0,0,0.0],"tally":{"8ca9aaea0eea9a90":[0,null],"d7c5d83c80c2d15d":[1,null]}}');
INSERT INTO twisted_games.rooms VALUES ('izsajOHkBfgrMkmM', 2, '{"id":"izsajOHkBfgrMkmM","code":"LSVBP","name":"LSVBP","game":"tictactoe","options":{},"host":"348eb09ee01029a4","players":[["95aaf1a4f9639670",0],["348eb09ee01029a4",1]],"match":2,"opened":1798276377.290494,"redrawn":[3,1852698120],"used":[0,0,0.0]}');
INSERT INTO twisted_games.seats VALUES (4, 0, '2d103230e5e7a91a');
INSERT INTO twisted_games.seats VALUES (1, 0, '348eb09ee01029a4');
INSERT INTO twisted_games.seats VALUES (2, 1, '348eb09ee01029a4');
INSERT INTO twisted_games.seats VALUES (4, 1, '8a9e60785e632c06');
INSERT INTO twisted_games.seats VALUES (6, 1, '8ca9aaea0eea9a90');
INSERT INTO twisted_games.seats VALUES (7, 0, '8ca9aaea0eea9a90');
INSERT INTO twisted_games.seats VALUES (1, 1, '95aaf1a4f9639670');
INSERT INTO twisted_games.seats VALUES (2, 0, '95aaf1a4f9639670');
INSERT INTO twisted_games.seats VALUES (5, 0, 'ade1c967c901b73b');
INSERT INTO twisted_games.seats VALUES (3, 0, 'b6ee85120e11985c');
INSERT INTO twisted_games.seats VALUES (3, 1, 'bc6b10d04dfc7eed');
INSERT INTO twisted_games.seats VALUES (6, 0, 'd7c5d83c80c2d15d');
INSERT INTO twisted_games.seats VALUES (7, 1, 'd7c5d83c80c2d15d');
INSERT INTO twisted_games.steps VALUES (1, 0, 0, 'setup', '', '', 770567072);
INSERT INTO twisted_games.steps VALUES (1, 1, 0, 'move', 'A1', '', 3420713842);
INSERT INTO twisted_games.steps VALUES (1, 2, 1, 'move', 'A2', '', 349249115);
INSERT INTO twisted_games.steps VALUES (1, 3, 0, 'move', 'A3', '', 1140013873);
INSERT INTO twisted_games.steps VALUES (1, 4, 1, 'move', 'B2', '', 979857405);
INSERT INTO twisted_games.steps VALUES (1, 5, 0, 'move', 'B1', '', 1993325356);
INSERT INTO twisted_games.steps VALUES (1, 6, 1, 'move', 'B3', '', 278171009);
INSERT INTO twisted_games.steps VALUES (1, 7, 0, 'move', 'C2', '', 350009941);
INSERT INTO twisted_games.steps VALUES (1, 8, 1, 'move', 'C1', '', 288502967);
INSERT INTO twisted_games.steps VALUES (1, 9, 0, 'move', 'C3', '', 1978981162);
INSERT INTO twisted_games.steps VALUES (2, 0, 0, 'setup', '', '', 770567072);
INSERT INTO twisted_games.steps VALUES (2, 1, 0, 'move', 'B2', '', 2014180826);
INSERT INTO twisted_games.steps VALUES (2, 2, 1, 'move', 'A1', '', 3841753453);
INSERT INTO twisted_games.steps VALUES (3, 0, 0, 'setup', '', '', 770567072);
INSERT INTO twisted_games.steps VALUES (3, 1, 0, 'resigned', '', '', 3197961765);
INSERT INTO twisted_games.steps VALUES (4, 0, 0, 'setup', '', '[["pick",["OBJECT"]]]', 498897074);
INSERT INTO twisted_games.steps VALUES (4, 1, 0, 'move', 'word wrong', '', 2573639469);
INSERT INTO twisted_games.steps VALUES (5, 0, 0, 'setup', '', '[[501,417]]', 4267830525);
INSERT INTO twisted_games.steps VALUES (5, 1, 0, 'move', '100', '', 1784888935);
INSERT INTO twisted_games.steps VALUES (6, 0, 0, 'setup', '', '', 2315584341);
INSERT INTO twisted_games.steps VALUES (6, 1, 0, 'move', 'A1', '', 2258225482);
INSERT INTO twisted_games.steps VALUES (6, 2, 1, 'move', 'B1', '', 2572653979);
INSERT INTO twisted_games.steps VALUES (6, 3, 0, 'move', 'A2', '', 8214942);
INSERT INTO twisted_games.steps VALUES (6, 4, 1, 'move', 'B2', '', 3785557338);
INSERT INTO twisted_games.steps VALUES (6, 5, 0, 'move', 'A3', '', 1238243926);
INSERT INTO twisted_games.steps VALUES (7, 0, 0, 'setup', '', '', 2315584341);
INSERT INTO twisted_games.steps VALUES (7, 1, 0, 'move', 'B2', '', 3192842145);
SELECT pg_catalog.setval('twisted_games.servers_id_seq', 1, false);
ALTER TABLE ONLY twisted_games.accounts
    ADD CONSTRAINT accounts_name_key_key UNIQUE (name_key);
ALTER TABLE ONLY twisted_games.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twisted_games.bans
    ADD CONSTRAINT bans_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twisted_games.cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (session);
ALTER TABLE ONLY twisted_games.letters
    ADD CONSTRAINT letters_pkey PRIMARY KEY (server, number);
ALTER TABLE ONLY twisted_games.matches
    ADD CONSTRAINT matches_id_key UNIQUE (id);
ALTER TABLE ONLY twisted_games.matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (number);
ALTER TABLE ONLY twisted_games.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (key);
ALTER TABLE ONLY twisted_games.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (account, game);
ALTER TABLE ONLY twisted_games.rooms
    ADD CONSTRAINT rooms_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twisted_games.seats
    ADD CONSTRAINT seats_pkey PRIMARY KEY (match, seat);
ALTER TABLE ONLY twisted_games.servers
    ADD CONSTRAINT servers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY twisted_games.steps
    ADD CONSTRAINT steps_pkey PRIMARY KEY (match, step);
CREATE INDEX finished ON twisted_games.matches USING btree (private, ended, number) WHERE (ended IS NOT NULL);
CREATE INDEX finished_by_game ON twisted_games.matches USING btree (game, private, ended, number) WHERE (ended IS NOT NULL);
CREATE INDEX seats_by_player ON twisted_games.seats USING btree (player, match);
CREATE INDEX standings ON twisted_games.results USING btree (game, rank DESC, since);
