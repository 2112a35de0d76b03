CREATE TABLE links (
    revision bigint NOT NULL,
    created timestamp with time zone NOT NULL,
    expires timestamp with time zone NOT NULL,
    keep_until timestamp with time zone NOT NULL,
    shared boolean NOT NULL,
    revoked boolean NOT NULL,
    code text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL,
    link_edited timestamp with time zone,
    link_origin bigint,
    link_owner bytea DEFAULT '\x'::bytea NOT NULL
);
CREATE TABLE links_counter (
    one boolean NOT NULL,
    next bigint NOT NULL,
    CONSTRAINT links_counter_next_check CHECK ((next >= 0)),
    CONSTRAINT links_counter_one_check CHECK (one)
);
INSERT INTO links (revision, created, expires, keep_until, shared, revoked, code, url, link_edited, link_origin, link_owner) VALUES (2, '2025-06-02 12:00:00.123+00', '2925-06-01 12:00:00.123+00', '2925-06-01 12:00:00.123+00', false, false, 'owned', 'https://example.com/owned', NULL, NULL, '\x5a6fc3ab2773207b7465616d7d3a002431');
INSERT INTO links (revision, created, expires, keep_until, shared, revoked, code, url, link_edited, link_origin, link_owner) VALUES (3, '2025-06-02 12:00:00.123+00', '2925-06-01 12:00:00.123+00', '2925-06-01 12:00:00.123+00', false, false, 'edited', 'https://example.com/edited', '2025-06-02 13:00:00.123+00', -3, '\x');
INSERT INTO links (revision, created, expires, keep_until, shared, revoked, code, url, link_edited, link_origin, link_owner) VALUES (-9223372036854775804, '2025-06-02 12:00:00.123+00', '2925-06-01 12:00:00.123+00', '9999-12-31 23:59:59.999+00', false, true, 'both', 'https://example.com/both', '9999-12-31 23:59:59.999+00', 5, '\x5a6fc3ab2773207b7465616d7d3a002431');
ALTER TABLE ONLY links_counter
    ADD CONSTRAINT links_counter_pkey PRIMARY KEY (one);
ALTER TABLE ONLY links
    ADD CONSTRAINT links_pkey PRIMARY KEY (code);
CREATE INDEX links_keep_until_idx ON links USING btree (keep_until);
CREATE INDEX links_link_owner_created_code_idx ON links USING btree (link_owner, created, code);
