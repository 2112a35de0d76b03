CREATE TABLE links (
    revision bigint NOT NULL,
    created timestamp with time zone NOT NULL,
    expires timestamp with time zone NOT NULL,
    keep_until timestamp with time zone NOT NULL,
    shared boolean NOT NULL,
    revoked boolean NOT NULL,
    code text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL
);
CREATE TABLE links_counter (
    one boolean NOT NULL,
    next bigint NOT NULL,
    CONSTRAINT links_counter_next_check CHECK ((next >= 0)),
    CONSTRAINT links_counter_one_check CHECK (one)
);
INSERT INTO links (revision, created, expires, keep_until, shared, revoked, code, url) VALUES (7, '2025-06-01 13:00:00.123+00', '2925-06-01 12:00:00.123+00', '9999-12-31 23:59:59.999+00', false, false, 'aB3', 'https://go.dev/doc/');
INSERT INTO links (revision, created, expires, keep_until, shared, revoked, code, url) VALUES (-9223372036854775803, '2025-06-01 12:00:00.123+00', '2925-06-01 12:00:00.123+00', '2925-06-01 12:00:00.123+00', true, false, 'shared', 'https://example.com/?q=''a''&r="b"\c%00');
INSERT INTO links (revision, created, expires, keep_until, shared, revoked, code, url) VALUES (-1, '2025-06-01 12:00:00.123+00', '2925-06-01 12:00:00.123+00', '2925-06-01 12:00:00.123+00', false, true, 'revoked', 'https://example.com/revoked');
INSERT INTO links (revision, created, expires, keep_until, shared, revoked, code, url) VALUES (0, '2024-06-01 12:00:00.123+00', '2025-06-01 12:00:00.123+00', '2925-06-01 12:00:00.123+00', false, false, 'Expired-_', 'https://example.com/expired');
INSERT INTO links (revision, created, expires, keep_until, shared, revoked, code, url) VALUES (1, '1970-01-01 00:00:00+00', '9999-01-01 00:00:00+00', '9999-01-01 00:00:00+00', false, false, '.members', 'b 977e9bf993d7f17c a b c');
INSERT INTO links_counter (one, next) VALUES (true, 9007199254740993);
ALTER TABLE ONLY links_counter
    ADD CONSTRAINT links_counter_pkey PRIMARY KEY (one);
ALTER TABLE ONLY links
    ADD CONSTRAINT links_pkey PRIMARY KEY (code);
CREATE INDEX links_keep_until_idx ON links USING btree (keep_until);
