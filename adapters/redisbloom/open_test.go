package redisbloom

import (
	"context"
	"encoding/hex"
	"errors"
	"math"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/internal/bloomlayout"
)

func testMismatch(t *testing.T, client redis.UniversalClient) {
	ctx, f := t.Context(), mustNew(t, client, 1000, 0.01)
	_, err := New(ctx, client, t.Name(), 2000, 0.01)
	require.ErrorIs(t, err, ErrMismatch)
	require.ErrorContains(t, err, "1000 keys at error rate 0.01, not 2000 at 0.01")
	_, err = New(ctx, client, t.Name(), 1000, 0.02)
	require.ErrorIs(t, err, ErrMismatch)

	for _, command := range []string{"set", "lpush"} {
		for _, value := range []string{"", "text"} {
			require.NoError(t, client.Del(ctx, f.key(0)).Err())
			require.NoError(t, client.Do(ctx, command, f.key(0), value).Err())
			before := client.Dump(ctx, f.key(0)).Val()
			_, err = New(ctx, client, t.Name(), 1000, 0.01)
			require.ErrorIs(t, err, ErrMismatch)
			_, err = Upload(ctx, client, t.Name(), newLocal(t, 1000, 0.01, nil))
			require.ErrorIs(t, err, ErrExists)
			_, err = f.AddString(ctx, "a")
			require.Error(t, err)
			require.Equal(t, before, client.Dump(ctx, f.key(0)).Val())
		}
	}
}

func testCreatedTogether(t *testing.T, client redis.UniversalClient) {
	var filters [6]*Filter
	var errs [len(filters)]error
	var wg sync.WaitGroup
	for i := range filters {
		wg.Go(func() { filters[i], errs[i] = New(t.Context(), client, t.Name(), largeN, largeP) })
	}
	wg.Wait()
	for i, f := range filters {
		require.NoError(t, errs[i])
		require.Equal(t, filters[0].id, f.id)
		require.Equal(t, time.Duration(-1), client.TTL(t.Context(), f.key(0)).Val())
	}
}

func testUploadAndDownload(t *testing.T, client redis.UniversalClient) {
	ctx, local := t.Context(), newLocal(t, largeN, largeP, numbered(0, 20_000))
	_, err := Upload(ctx, client, t.Name(), local)
	require.NoError(t, err)
	_, err = Upload(ctx, client, t.Name(), newLocal(t, largeN, largeP, nil))
	require.ErrorIs(t, err, ErrExists)

	f, err := Open(ctx, client, t.Name())
	require.NoError(t, err)
	keys := numbered(19_800, 400)
	got, err := f.AddBatch(ctx, nil, keys)
	require.NoError(t, err)
	require.Equal(t, local.AddBatch(nil, keys), got)
	requireSameBits(t, local, f)
}

func testBuilding(t *testing.T, client redis.UniversalClient) {
	ctx := t.Context()
	shape, err := bloomlayout.Size(100, 0.01)
	require.NoError(t, err)
	crashed, err := newHandle(ctx, client, t.Name(), nil)
	require.NoError(t, err)
	crashed.id, crashed.shape = 7, shape
	_, err = crashed.claimShards(ctx)
	require.NoError(t, err)
	require.Positive(t, client.TTL(ctx, crashed.key(0)).Val())

	soon, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	_, err = Open(soon, client, t.Name())
	require.Error(t, err, "an unfinished filter is not opened")
	require.True(t, errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded), err)

	require.NoError(t, client.PExpire(ctx, crashed.key(0), 30*time.Millisecond).Err())
	require.NotEqual(t, crashed.id, mustNew(t, client, 100, 0.01).id)

	stopped, stop := context.WithCancel(ctx)
	defer stop()
	cancelled := &Filter{client: client, writer: crashed.writer, name: t.Name() + "2", shape: shape}
	require.ErrorIs(t, cancelled.create(stopped, func() error { stop(); return stopped.Err() }), context.Canceled)
	require.Zero(t, client.Exists(ctx, cancelled.key(0)).Val())
}

func TestFullRedisIsLeftClean(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), single(t, "--maxmemory", "10mb", "--maxmemory-policy", "noeviction")
	_, err := Upload(ctx, client, "big", newLocal(t, largeN, largeP, nil))
	require.ErrorContains(t, err, "OOM")
	require.Empty(t, client.Keys(ctx, "*").Val())
}

func TestBeyondTheLargestRedisString(t *testing.T) {
	if testing.Short() {
		t.Skip("Redis needs 600 MB")
	}
	t.Parallel()
	f, err := New(t.Context(), single(t, "--appendonly", "no"), "large", 430_000_000, 0.01, adapters.AcceptDataLoss)
	require.NoError(t, err)
	require.Greater(t, f.shape.Lines()*bloomlayout.LineBytes, uint64(512<<20))
	_, err = f.AddBatch(t.Context(), nil, numbered(0, 1000))
	require.NoError(t, err)
	found, err := f.ContainsBatch(t.Context(), nil, numbered(0, 2000))
	require.NoError(t, err)
	require.NotContains(t, found[:1000], false)
	require.NotContains(t, found[1000:], true)
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	ctx, client := t.Context(), single(t)
	_, err := New(ctx, client, "f", 0, 0.01)
	require.ErrorContains(t, err, "redisbloom: capacity 0")
	_, err = New(ctx, client, "f", 10, math.NaN())
	require.ErrorContains(t, err, "NaN")
	_, err = New(ctx, client, "", 10, 0.01)
	require.ErrorContains(t, err, "name is empty")
	require.ErrorContains(t, Delete(ctx, nil, "f"), "client is nil")
	_, err = Upload(ctx, client, "f", nil)
	require.ErrorContains(t, err, "nil")
	_, err = Upload(ctx, client, "f", new(bloom.Filter))
	require.ErrorContains(t, err, "zero value")
	_, err = new(Filter).AddString(ctx, "a")
	require.ErrorIs(t, err, errZero)
	_, err = new(Filter).Download(ctx)
	require.ErrorIs(t, err, errZero)
	require.NoError(t, Delete(ctx, client, "f"))
	require.Empty(t, client.Keys(ctx, "*").Val())
}

// Every release must read this shard: a filter for 1 key at 0.5 that holds "hello".
func TestGoldenShard(t *testing.T) {
	t.Parallel()
	golden, err := hex.DecodeString("" +
		// The sum's second half is 0x5b1e906a48ae1d19, so the bits are 25, 29, 46, 8, 42, 16, 30 and 27.
		"0000000200000000" + "0000002000000000" + "0000000000400000" + "0001000000000000" +
		"0000000000040000" + "0000010000000000" + "0000004000000000" + "0000000800000000" +
		"0000000000000007" + // stamp
		"0100000000000000" + "000000000000e03f" + "0100000000000000" + "0100000000000000" + "0100000000000000" +
		hex.EncodeToString([]byte("SARBv01R")))
	require.NoError(t, err)
	ctx, client := t.Context(), single(t)
	require.NoError(t, client.Set(ctx, "golden:bloom:0", golden, 0).Err())
	f, err := New(ctx, client, "golden", 1, 0.5)
	require.NoError(t, err)
	isNew, err := f.AddString(ctx, "hello")
	require.NoError(t, err)
	require.False(t, isNew)
	requireSameBits(t, newLocal(t, 1, 0.5, [][]byte{[]byte("hello")}), f)
}

func FuzzParseTrailer(f *testing.F) {
	seed := Filter{id: 7, shape: bloomlayout.Shape{Capacity: 1, Rate: 0.5, Segments: 1, Rows: 1, Probes: 1}}
	f.Add([]byte(seed.trailer(0, ready)))
	f.Add([]byte(seed.trailer(0, building)))
	f.Fuzz(func(t *testing.T, trailer []byte) {
		var got Filter
		if _, err := got.parseTrailer(trailer); err != nil {
			require.ErrorIs(t, err, ErrMismatch)
			return
		}
		r := got.group([][]byte{trailer})[0]
		require.Less(t, r.shard, got.shape.Segments)
		require.NotZero(t, got.stamp(r.shard))
		for _, offset := range r.offsets {
			require.Less(t, offset, uint64(8*got.shardBytes()))
		}
	})
}

// The golden file is a shard that the first release wrote. It must never change.
func testGoldenShard(t *testing.T, client redis.UniversalClient) {
	ctx := t.Context()
	golden, err := os.ReadFile("testdata/v1.shard")
	require.NoError(t, err)
	require.NoError(t, client.Set(ctx, t.Name()+":bloom:0", golden, 0).Err())
	f := mustNew(t, client, 200, 1e-6)
	found, err := f.ContainsBatch(ctx, nil, numbered(0, 400))
	require.NoError(t, err)
	require.NotContains(t, found[:200], false)
	require.NotContains(t, found[200:], true)
}
