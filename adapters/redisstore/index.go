package redisstore

import (
	"context"
	"encoding/hex"
	"hash/crc32"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters/internal/redisclient"
	"github.com/sysalgo/sysalgo/shortener"
)

// Each owner has an index: a sorted set whose scores are all 0, so that it is
// in the byte order of its entries. An entry is laid out as follows.
//
//	created  code  0  keep until
//	6 bytes  any   1  6
//
// No record is written before an entry that lasts as long, and no entry is
// dropped before its time unless another covers its record. So whatever fails, a
// record has an entry. An entry may have no record, and List checks each.
const entryTail = 1 + timeSize

// The links with no owner may be the whole store, so their index is split into
// parts, which a Cluster spreads over its nodes.
const unownedParts = 16

// One write in trimEvery drops the ended entries among trimSample. That keeps
// them to about half of the index of an owner who never lists.
const trimEvery, trimSample = 64, 128

// clockLua sets now from the clock by which Redis drops records.
const clockLua = `
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
`

// indexLua adds an entry to the index that is the last key. Its last arguments
// are the entry, and an expiry for the index that is an hour after the entry's.
// The expiry is raised by no less than half an hour, so most writes leave it.
const indexLua = clockLua + `
local index, entry, expiry = KEYS[#KEYS], ARGV[#ARGV - 1], ARGV[#ARGV]
redis.call('ZADD', index, 0, entry)
local ttl = redis.call('PTTL', index)
if ttl < 0 or now + ttl + 1800000 < tonumber(expiry) then
	redis.call('PEXPIREAT', index, expiry)
end
`

// outlastLua precedes indexLua in a Cluster, and makes the entry end after the
// link's others. It then covers any write that is under way, and is this write's
// alone to withdraw. It is also new, and WAIT waits only for what has changed.
const outlastLua = `
local link = ARGV[1]:sub(1, -8)
local last = redis.call('ZRANGE', KEYS[1], '(' .. link .. '\1', '[' .. ARGV[1], 'BYLEX', 'REV', 'LIMIT', 0, 1)[1]
if last then
	ARGV[1] = last:sub(1, -7) .. struct.pack('>I6', struct.unpack('>I6', last:sub(-6)) + 1)
end
`

// These follow indexLua, and drop the link's other entries.
const (
	dropSoonerLua = `
redis.call('ZREMRANGEBYLEX', index, '[' .. entry:sub(1, -7), '(' .. entry)
`
	dropLaterLua = `
redis.call('ZREMRANGEBYLEX', index, '(' .. entry, '(' .. entry:sub(1, -8) .. '\1')
`
)

// An indexing is the scripts for one kind of write to a record.
type indexing struct {
	joined redisclient.Script // on one server, writes the record and its entry
	ahead  redisclient.Script // in a Cluster, writes the entry and returns it
}

// trimScript drops those that have ended of the entries that follow its first
// argument, or of a sample of that many.
var trimScript = redis.NewScript(clockLua + `
local entries = {unpack(ARGV, 2)}
if #entries == 0 then
	entries = redis.call('ZRANDMEMBER', KEYS[1], ARGV[1])
end
for _, entry in ipairs(entries) do
	if struct.unpack('>I6', entry:sub(-6)) < now then
		redis.call('ZREM', KEYS[1], entry)
	end
end
return 1
`)

// indexKey returns the key that holds a link's entry. It spells the owner in
// hex, so that it can hold no colon or hash tag.
func (s *Store) indexKey(owner, code string) string {
	if owner == "" {
		return s.unownedKey(int(crc32.Checksum([]byte(code), castagnoli) % unownedParts))
	}
	return s.prefix + "#owner#" + hex.EncodeToString([]byte(owner))
}

func (s *Store) unownedKey(part int) string { return s.prefix + "#unowned#" + strconv.Itoa(part) }

// position returns what the entries of a link begin with.
func position(l shortener.Link) []byte {
	return append(appendTime(make([]byte, 0, timeSize+len(l.Code)+entryTail), l.Created), l.Code...)
}

func entryOf(r shortener.Record) []byte { return appendTime(append(position(r.Link), 0), r.KeepUntil) }

func indexExpiry(r shortener.Record) int64 { return r.KeepUntil.Add(time.Hour).UnixMilli() }

// writeIndexed calls alone to write r, and gives r an entry in its index.
// One server does both at once, by running how.joined with args instead. In a
// Cluster the index is on a node of its own and is written first, and ahead is
// the entry that it got.
func (s *Store) writeIndexed(ctx context.Context, r shortener.Record, alone func() *redis.Cmd, how indexing, args ...any) (ahead string, err error) {
	key, index := s.prefix+r.Code, s.indexKey(r.Owner, r.Code)
	if rand.IntN(trimEvery) == 0 {
		s.trim(ctx, index)
	}
	entry, expiry := entryOf(r), indexExpiry(r)
	if _, ok := s.client.(*redis.ClusterClient); !ok {
		return "", s.writer.Eval(ctx, how.joined, []string{key, index}, append(args, entry, expiry)...).Err()
	}
	if ahead, err = s.writer.Eval(ctx, how.ahead, []string{index}, entry, expiry).Text(); err != nil {
		return "", err
	}
	return ahead, alone().Err()
}

// withdraw drops the entry that went ahead of a refused Create, or every List
// would meet it for years. It stays if the record in the way may be r itself.
// A failure only leaves an entry with no record.
func (s *Store) withdraw(ctx context.Context, r shortener.Record, ahead string) {
	if ahead == "" {
		return
	}
	if held, err := s.Get(ctx, r.Code); err == nil && (held.Owner != r.Owner || held.Created.UnixMilli() != r.Created.UnixMilli()) {
		s.client.ZRem(ctx, s.indexKey(r.Owner, r.Code), ahead)
	}
}

// trim drops those of the entries that have ended, or of a sample if none is
// given. It only saves space, so a failure is left for the next to mend.
func (s *Store) trim(ctx context.Context, index string, entries ...any) {
	trimScript.Run(ctx, s.client, []string{index}, append([]any{trimSample}, entries...)...)
}
