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

-- Byte ranges of a file's text.
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS passages_of_file ON passages (file);

-- The stems of each passage and of its file's path, under the passage's id.
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (
    path, body, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 0'
);

CREATE TRIGGER IF NOT EXISTS forget_terms AFTER DELETE ON passages BEGIN
    DELETE FROM terms WHERE rowid = old.id;
END;
