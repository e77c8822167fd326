CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    -- How often a parser was started on it and did not return.
    attempts INTEGER NOT NULL,
    -- Why there is no text.
    problem TEXT,
    text TEXT
);

-- Lets the folder be compared with the index without reading any text.
CREATE INDEX IF NOT EXISTS stamps ON files (path, size, modified, attempts);
CREATE INDEX IF NOT EXISTS failures ON files (path, problem) WHERE problem IS NOT NULL;

-- Byte ranges of a file's text.
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    -- Of its text. Missing if it is to have no vector.
    digest INTEGER
);
CREATE INDEX IF NOT EXISTS passages_of_file ON passages (file);
CREATE INDEX IF NOT EXISTS passages_by_digest ON passages (digest, start);

-- By the text's digest, so that a passage keeps its vector when its file is moved or changed elsewhere.
CREATE TABLE IF NOT EXISTS vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest INTEGER NOT NULL UNIQUE,
    vector BLOB NOT NULL
);

-- The stems of each passage and of its file's path, under the passage's id.
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (
    path, body, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 0'
);

CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (terms, row);

CREATE TRIGGER IF NOT EXISTS forget_terms AFTER DELETE ON passages BEGIN
    DELETE FROM terms WHERE rowid = old.id;
END;
