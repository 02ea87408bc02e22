BEGIN TRANSACTION;
CREATE TABLE actions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        label TEXT NOT NULL,
        who TEXT NOT NULL,
        made TEXT NOT NULL,
        undone_by TEXT,
        redoable INTEGER NOT NULL DEFAULT 0);
INSERT INTO "actions" VALUES(1,'Name 1 part “Singer A”','tester','2027-01-04T12:39:51+00:00',NULL,0);
INSERT INTO "actions" VALUES(2,'Name 1 part “Singer B”','tester','2027-01-04T12:39:51+00:00',NULL,0);
INSERT INTO "actions" VALUES(3,'Edit the notes on “Singer A”','tester','2027-01-04T12:39:51+00:00',NULL,0);
INSERT INTO "actions" VALUES(4,'Say that “Singer A” is not in 1 part','tester','2027-01-04T12:39:51+00:00',NULL,0);
INSERT INTO "actions" VALUES(5,'Mark 0:00–0:02 as speech','tester','2027-01-04T12:39:51+00:00',NULL,0);
INSERT INTO "actions" VALUES(6,'Set an identifier','tester','2027-01-04T12:39:51+00:00',NULL,0);
INSERT INTO "actions" VALUES(7,'Split a part at 0:11','tester','2027-01-04T12:39:51+00:00',NULL,0);
CREATE TABLE changes (
        id INTEGER PRIMARY KEY,
        action INTEGER NOT NULL REFERENCES actions ON DELETE CASCADE,
        target TEXT NOT NULL,
        recording INTEGER REFERENCES recordings ON DELETE CASCADE,
        singer INTEGER,
        before TEXT,
        after TEXT);
INSERT INTO "changes" VALUES(1,1,'singers',NULL,1,NULL,'{"id": 1, "uid": "949b3ddb1489", "name": "Singer A", "notes": ""}');
INSERT INTO "changes" VALUES(2,1,'decisions',1,1,NULL,'{"id": 1, "recording": 1, "start": 0.0, "end": 20.0, "kind": "singer", "value": "confirmed", "singer": 1, "who": "tester", "made": "2027-01-04T12:39:51+00:00"}');
INSERT INTO "changes" VALUES(3,2,'singers',NULL,2,NULL,'{"id": 2, "uid": "235058b07a4a", "name": "Singer B", "notes": ""}');
INSERT INTO "changes" VALUES(4,2,'decisions',2,2,NULL,'{"id": 2, "recording": 2, "start": 0.0, "end": 20.0, "kind": "singer", "value": "confirmed", "singer": 2, "who": "tester", "made": "2027-01-04T12:39:51+00:00"}');
INSERT INTO "changes" VALUES(5,3,'singers',NULL,1,'{"id": 1, "uid": "949b3ddb1489", "name": "Singer A", "notes": ""}','{"id": 1, "uid": "949b3ddb1489", "name": "Singer A", "notes": "From the box"}');
INSERT INTO "changes" VALUES(6,4,'decisions',2,1,NULL,'{"id": 3, "recording": 2, "start": 0.0, "end": 20.0, "kind": "singer", "value": "rejected", "singer": 1, "who": "tester", "made": "2027-01-04T12:39:51+00:00"}');
INSERT INTO "changes" VALUES(7,5,'decisions',1,NULL,NULL,'{"id": 4, "recording": 1, "start": 0, "end": 2, "kind": "segment", "value": "speech", "singer": null, "who": "tester", "made": "2027-01-04T12:39:51+00:00"}');
INSERT INTO "changes" VALUES(8,6,'decisions',1,NULL,NULL,'{"id": 5, "recording": 1, "start": 0.0, "end": 20.0, "kind": "identifier", "value": "T-17", "singer": null, "who": "tester", "made": "2027-01-04T12:39:51+00:00"}');
INSERT INTO "changes" VALUES(9,7,'decisions',2,NULL,NULL,'{"id": 6, "recording": 2, "start": 0.0, "end": 11, "kind": "part", "value": "", "singer": null, "who": "tester", "made": "2027-01-04T12:39:51+00:00"}');
INSERT INTO "changes" VALUES(10,7,'decisions',2,NULL,NULL,'{"id": 7, "recording": 2, "start": 11, "end": 20.0, "kind": "part", "value": "", "singer": null, "who": "tester", "made": "2027-01-04T12:39:51+00:00"}');
CREATE TABLE decisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
        start REAL NOT NULL,
        end REAL NOT NULL,
        kind TEXT NOT NULL,
        value TEXT NOT NULL,
        singer INTEGER REFERENCES singers DEFERRABLE INITIALLY DEFERRED,
        who TEXT NOT NULL,
        made TEXT NOT NULL);
INSERT INTO "decisions" VALUES(1,1,0.0,20.0,'singer','confirmed',1,'tester','2027-01-04T12:39:51+00:00');
INSERT INTO "decisions" VALUES(2,2,0.0,20.0,'singer','confirmed',2,'tester','2027-01-04T12:39:51+00:00');
INSERT INTO "decisions" VALUES(3,2,0.0,20.0,'singer','rejected',1,'tester','2027-01-04T12:39:51+00:00');
INSERT INTO "decisions" VALUES(4,1,0.0,2.0,'segment','speech',NULL,'tester','2027-01-04T12:39:51+00:00');
INSERT INTO "decisions" VALUES(5,1,0.0,20.0,'identifier','T-17',NULL,'tester','2027-01-04T12:39:51+00:00');
INSERT INTO "decisions" VALUES(6,2,0.0,11.0,'part','',NULL,'tester','2027-01-04T12:39:51+00:00');
INSERT INTO "decisions" VALUES(7,2,11.0,20.0,'part','',NULL,'tester','2027-01-04T12:39:51+00:00');
CREATE TABLE folders (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path BLOB NOT NULL UNIQUE,
        whole INTEGER NOT NULL,
        hidden INTEGER NOT NULL DEFAULT 0);
INSERT INTO "folders" VALUES(1,X'2F7368617265',1,0);
CREATE TABLE locations (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        folder INTEGER NOT NULL REFERENCES folders,
        path BLOB NOT NULL,
        size INTEGER NOT NULL DEFAULT 0,
        mtime_ns INTEGER NOT NULL DEFAULT 0,
        ends_hash TEXT,
        recording INTEGER REFERENCES recordings ON DELETE CASCADE,
        problem TEXT,
        unread INTEGER NOT NULL DEFAULT 1,
        online INTEGER NOT NULL DEFAULT 1,
        hidden INTEGER NOT NULL DEFAULT 0,
        replaced INTEGER NOT NULL DEFAULT 0);
INSERT INTO "locations" VALUES(1,1,X'612E666C6163',392437,1799066390531332178,'094edf1a754a29d791947faf7394e118',1,NULL,0,1,0,0);
INSERT INTO "locations" VALUES(2,1,X'626F782FC389696CC3AD732E666C6163',390528,1799066390563164882,'e51a05efa1f500fef5ce147cd0d96a5a',2,NULL,0,1,0,0);
CREATE TABLE recordings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        content_hash TEXT NOT NULL UNIQUE,
        duration REAL NOT NULL,
        title TEXT NOT NULL DEFAULT '',
        artist TEXT NOT NULL DEFAULT '',
        album TEXT NOT NULL DEFAULT '',
        description TEXT NOT NULL DEFAULT '',
        identifier TEXT NOT NULL DEFAULT '',
        replaces INTEGER REFERENCES recordings ON DELETE SET NULL);
INSERT INTO "recordings" VALUES(1,'a8740c746e8fd889241118414fd82534',20.0,'','','','','',NULL);
INSERT INTO "recordings" VALUES(2,'05daa6c180a6480a416f713ae2fca485',20.0,'','','','','',NULL);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('uid','10dee001ad8844bc');
CREATE TABLE singers (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        uid TEXT NOT NULL UNIQUE,
        name TEXT,
        notes TEXT NOT NULL);
INSERT INTO "singers" VALUES(1,'949b3ddb1489','Singer A','From the box');
INSERT INTO "singers" VALUES(2,'235058b07a4a','Singer B','');
CREATE TABLE touches (revision INTEGER PRIMARY KEY AUTOINCREMENT, subject INTEGER NOT NULL UNIQUE);
INSERT INTO "touches" VALUES(8,-1);
INSERT INTO "touches" VALUES(14,-2);
INSERT INTO "touches" VALUES(31,1);
INSERT INTO "touches" VALUES(34,2);
INSERT INTO "touches" VALUES(36,0);
CREATE INDEX recordings_replacing ON recordings (replaces) WHERE replaces IS NOT NULL;
CREATE UNIQUE INDEX locations_by_path ON locations (folder, path) WHERE NOT replaced;
CREATE INDEX locations_by_recording ON locations (recording);
CREATE INDEX decisions_by_recording ON decisions (recording);
CREATE INDEX decisions_by_singer ON decisions (singer);
CREATE INDEX changes_by_action ON changes (action);
CREATE INDEX changes_by_recording ON changes (recording);
CREATE TRIGGER recordings_insert AFTER INSERT ON recordings BEGIN DELETE FROM touches WHERE subject = NEW.id;INSERT INTO touches (subject) SELECT NEW.id WHERE NEW.id IS NOT NULL; END;
CREATE TRIGGER recordings_update AFTER UPDATE ON recordings BEGIN DELETE FROM touches WHERE subject = OLD.id;INSERT INTO touches (subject) SELECT OLD.id WHERE OLD.id IS NOT NULL;DELETE FROM touches WHERE subject = NEW.id;INSERT INTO touches (subject) SELECT NEW.id WHERE NEW.id IS NOT NULL; END;
CREATE TRIGGER recordings_delete AFTER DELETE ON recordings BEGIN DELETE FROM touches WHERE subject = OLD.id;INSERT INTO touches (subject) SELECT OLD.id WHERE OLD.id IS NOT NULL; END;
CREATE TRIGGER locations_insert AFTER INSERT ON locations BEGIN DELETE FROM touches WHERE subject = -NEW.id;INSERT INTO touches (subject) SELECT -NEW.id WHERE -NEW.id IS NOT NULL;DELETE FROM touches WHERE subject = NEW.recording;INSERT INTO touches (subject) SELECT NEW.recording WHERE NEW.recording IS NOT NULL; END;
CREATE TRIGGER locations_update AFTER UPDATE ON locations BEGIN DELETE FROM touches WHERE subject = -OLD.id;INSERT INTO touches (subject) SELECT -OLD.id WHERE -OLD.id IS NOT NULL;DELETE FROM touches WHERE subject = OLD.recording;INSERT INTO touches (subject) SELECT OLD.recording WHERE OLD.recording IS NOT NULL;DELETE FROM touches WHERE subject = -NEW.id;INSERT INTO touches (subject) SELECT -NEW.id WHERE -NEW.id IS NOT NULL;DELETE FROM touches WHERE subject = NEW.recording;INSERT INTO touches (subject) SELECT NEW.recording WHERE NEW.recording IS NOT NULL; END;
CREATE TRIGGER locations_delete AFTER DELETE ON locations BEGIN DELETE FROM touches WHERE subject = -OLD.id;INSERT INTO touches (subject) SELECT -OLD.id WHERE -OLD.id IS NOT NULL;DELETE FROM touches WHERE subject = OLD.recording;INSERT INTO touches (subject) SELECT OLD.recording WHERE OLD.recording IS NOT NULL; END;
CREATE TRIGGER decisions_insert AFTER INSERT ON decisions BEGIN DELETE FROM touches WHERE subject = NEW.recording;INSERT INTO touches (subject) SELECT NEW.recording WHERE NEW.recording IS NOT NULL; END;
CREATE TRIGGER decisions_update AFTER UPDATE ON decisions BEGIN DELETE FROM touches WHERE subject = OLD.recording;INSERT INTO touches (subject) SELECT OLD.recording WHERE OLD.recording IS NOT NULL;DELETE FROM touches WHERE subject = NEW.recording;INSERT INTO touches (subject) SELECT NEW.recording WHERE NEW.recording IS NOT NULL; END;
CREATE TRIGGER decisions_delete AFTER DELETE ON decisions BEGIN DELETE FROM touches WHERE subject = OLD.recording;INSERT INTO touches (subject) SELECT OLD.recording WHERE OLD.recording IS NOT NULL; END;
CREATE TRIGGER settings_insert AFTER INSERT ON settings BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER settings_update AFTER UPDATE ON settings BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER settings_delete AFTER DELETE ON settings BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER folders_insert AFTER INSERT ON folders BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER folders_update AFTER UPDATE ON folders BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER folders_delete AFTER DELETE ON folders BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER singers_insert AFTER INSERT ON singers BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER singers_update AFTER UPDATE ON singers BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER singers_delete AFTER DELETE ON singers BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER actions_insert AFTER INSERT ON actions BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER actions_update AFTER UPDATE ON actions BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
CREATE TRIGGER actions_delete AFTER DELETE ON actions BEGIN DELETE FROM touches WHERE subject = 0;INSERT INTO touches (subject) SELECT 0 WHERE 0 IS NOT NULL; END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('touches',36);
INSERT INTO "sqlite_sequence" VALUES('folders',1);
INSERT INTO "sqlite_sequence" VALUES('locations',2);
INSERT INTO "sqlite_sequence" VALUES('recordings',2);
INSERT INTO "sqlite_sequence" VALUES('singers',2);
INSERT INTO "sqlite_sequence" VALUES('decisions',7);
INSERT INTO "sqlite_sequence" VALUES('actions',7);
COMMIT;
PRAGMA user_version = 1;
