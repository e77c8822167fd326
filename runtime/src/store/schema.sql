CREATE TABLE projects (
    id        INTEGER PRIMARY KEY,
    path      TEXT NOT NULL UNIQUE,
    opened_at INTEGER NOT NULL
) STRICT;

CREATE TABLE chats (
    id         TEXT PRIMARY KEY,
    project    INTEGER REFERENCES projects ON DELETE CASCADE,
    -- The chat that delegated this one's task.
    parent     TEXT REFERENCES chats ON DELETE CASCADE,
    title      TEXT NOT NULL,
    options    TEXT NOT NULL,
    -- The end of the branch that is shown.
    last_turn  TEXT,
    updated_at INTEGER NOT NULL
) STRICT;
CREATE INDEX chats_by_project ON chats (project);
CREATE INDEX chats_by_parent ON chats (parent);

-- Which session of an ACP agent a chat, or a label in it, goes on with. record holds JSON.
CREATE TABLE agent_sessions (
    chat   TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    label  TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (chat, label)
) STRICT;

-- A chat is a tree: editing or regenerating a turn gives its parent another child.
-- message, servers, entries and outcome hold JSON.
CREATE TABLE turns (
    seq     INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    chat    TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    parent  TEXT,
    message TEXT NOT NULL,
    servers TEXT NOT NULL,
    entries TEXT NOT NULL,
    outcome TEXT NOT NULL
) STRICT;
CREATE INDEX turns_by_chat ON turns (chat, seq, id, parent);

-- Its rowid is the turn's seq. Search runs on every key, so the first letters have indexes of their own.
CREATE VIRTUAL TABLE turn_words USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2', prefix = '1 2 3');
CREATE TRIGGER forget_words AFTER DELETE ON turns BEGIN
    DELETE FROM turn_words WHERE rowid = old.seq;
END;
