"""The tables of the SQLite state. All of it is derived: change anything here, and raise VERSION."""

VERSION = 13
APPLICATION_ID = int.from_bytes(b"Zref")

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- The history as last seen. `folder` is ROOT/XX; a stamp of 0 was too fresh to trust.
CREATE TABLE folders (folder TEXT PRIMARY KEY, stamp INTEGER) WITHOUT ROWID;
CREATE TABLE files (
    n INTEGER PRIMARY KEY, folder TEXT, hash TEXT, local INTEGER, identity TEXT, clock INTEGER, parents TEXT,
    head INTEGER, fault TEXT, stamp TEXT
);
CREATE UNIQUE INDEX files_by_name ON files (folder, hash);
CREATE INDEX files_by_identity ON files (identity);
CREATE INDEX files_heads ON files (clock) WHERE head;
CREATE INDEX files_faulty ON files (n) WHERE fault IS NOT NULL;
CREATE TABLE parents (parent TEXT, file INTEGER, PRIMARY KEY (parent, file)) WITHOUT ROWID;

-- `position` is an event's place in the fold, the same on every clone.
CREATE TABLE events (n INTEGER PRIMARY KEY, file INTEGER, position TEXT, local INTEGER, type TEXT, body TEXT);
CREATE INDEX events_by_file ON events (file);
CREATE INDEX events_in_order ON events (position);
CREATE INDEX events_purges ON events (n) WHERE type = 'purge';
CREATE INDEX events_amendments ON events (n) WHERE type = 'amend';
CREATE TABLE mentions (claim TEXT, event INTEGER, PRIMARY KEY (claim, event)) WITHOUT ROWID;

-- `n` differs between clones: order by `position`. A claim was current from `since` until `until`.
-- `names` is NULL for a claim that was stored without them, until they have been worked out.
CREATE TABLE claims (
    n INTEGER PRIMARY KEY, id TEXT UNIQUE, kind TEXT, text TEXT, why TEXT, topic TEXT, owner TEXT, severity TEXT,
    expires TEXT, evidence TEXT, grade TEXT, privacy TEXT, author TEXT, at TEXT, session TEXT, branch TEXT,
    status TEXT, superseded_by TEXT, pinned INTEGER, file INTEGER, position TEXT, since TEXT, until TEXT,
    slug TEXT, page INTEGER, source TEXT, wording INTEGER, applies_to TEXT, context TEXT, rule TEXT,
    briefing TEXT, names TEXT
);
CREATE INDEX claims_by_kind ON claims (status, kind, privacy, position);
CREATE INDEX claims_by_page ON claims (slug, status, page);
CREATE INDEX claims_by_wording ON claims (wording);
CREATE INDEX claims_by_session ON claims (session, position) WHERE session IS NOT NULL;
CREATE INDEX claims_by_source ON claims (source) WHERE source IS NOT NULL;
CREATE INDEX claims_by_successor ON claims (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX claims_pinned ON claims (position) WHERE pinned AND status = 'current';
CREATE INDEX claims_by_severity ON claims (severity, position) WHERE kind = 'risk' AND status = 'current';
CREATE INDEX claims_perishable ON claims (position)
    WHERE status = 'current' AND (evidence IS NOT NULL OR expires IS NOT NULL OR names != '[]');
CREATE INDEX claims_unnamed ON claims (n) WHERE status = 'current' AND names IS NULL;
CREATE INDEX claims_in_briefing ON claims (kind, privacy, briefing, position)
    WHERE status = 'current' AND briefing IS NOT NULL;
CREATE INDEX claims_with_rules ON claims (position) WHERE status = 'current' AND rule IS NOT NULL;
-- `root` is a fixed path under which some of the claim's scope lies. A claim that applies everywhere has no row.
CREATE TABLE scopes (root TEXT, claim INTEGER, PRIMARY KEY (root, claim)) WITHOUT ROWID;
-- `target` is an evidence reference without its line numbers.
CREATE TABLE cites (target TEXT, claim INTEGER, PRIMARY KEY (target, claim)) WITHOUT ROWID;
CREATE TABLE tally (
    kind TEXT, status TEXT, privacy TEXT, count INTEGER, PRIMARY KEY (kind, status, privacy)
) WITHOUT ROWID;
-- Of shared claims alone: `count` current ones, on the pages from `first` to `last`.
CREATE TABLE topics (slug TEXT PRIMARY KEY, count INTEGER, name TEXT, first INTEGER, last INTEGER) WITHOUT ROWID;
CREATE INDEX topics_by_size ON topics (count DESC, slug);
-- How many shared claims, of any status or purged, a topic's page has held.
CREATE TABLE page_sizes (slug TEXT, page INTEGER, count INTEGER, PRIMARY KEY (slug, page)) WITHOUT ROWID;
CREATE TABLE purged (claim TEXT PRIMARY KEY, slug TEXT, page INTEGER) WITHOUT ROWID;

CREATE TABLE conflicts (
    id TEXT PRIMARY KEY, stored TEXT, incoming TEXT, reason TEXT, open INTEGER, local INTEGER, position TEXT
) WITHOUT ROWID;
CREATE INDEX conflicts_open ON conflicts (position) WHERE open;
CREATE TABLE sides (claim TEXT, conflict TEXT, PRIMARY KEY (claim, conflict)) WITHOUT ROWID;
CREATE INDEX sides_by_conflict ON sides (conflict);
-- Close pairs that nobody has compared. One found after a merge is `recorded` by the next write.
CREATE TABLE pairs (a TEXT, b TEXT, score REAL, local INTEGER, recorded INTEGER, PRIMARY KEY (a, b)) WITHOUT ROWID;
CREATE INDEX pairs_by_second ON pairs (b);
CREATE INDEX pairs_unrecorded ON pairs (a) WHERE NOT recorded;
CREATE INDEX pairs_local ON pairs (a) WHERE local;

-- Work that is owed, kept here so that a crash does not forget it.
CREATE TABLE tasks (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE uncompared (claim TEXT, local INTEGER, PRIMARY KEY (local, claim)) WITHOUT ROWID;
CREATE TABLE exposed (claim TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE outdated (part TEXT, name TEXT, page INTEGER, PRIMARY KEY (part, name, page)) WITHOUT ROWID;

-- Each view as Zeref last left it.
CREATE TABLE views (path TEXT PRIMARY KEY, stamp TEXT, digest INTEGER) WITHOUT ROWID;

-- The search index.
CREATE TABLE search_claims (n INTEGER PRIMARY KEY, key INTEGER, length INTEGER, tokens TEXT);
-- How many current claims hold a token, and how many `other` ones.
CREATE TABLE search_counts (
    token TEXT PRIMARY KEY, shared INTEGER DEFAULT 0, local INTEGER DEFAULT 0,
    other_shared INTEGER DEFAULT 0, other_local INTEGER DEFAULT 0
) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5(
    tokens, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_=@%^.+#'"
);
"""
