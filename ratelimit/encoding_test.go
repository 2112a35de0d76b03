package ratelimit

import (
	"bytes"
	"io"
	"math"
	"os"
	"strconv"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/internal/frame"
)

// A saver is a Keyed or a Quota.
type saver interface {
	adjuster
	io.WriterTo
	io.ReaderFrom
}

func save(t testing.TB, l saver) []byte {
	var buf bytes.Buffer
	n, err := l.WriteTo(&buf)
	require.NoError(t, err)
	require.EqualValues(t, buf.Len(), n)
	return buf.Bytes()
}

func load[L saver](t *testing.T, data []byte, into L) L {
	n, err := into.ReadFrom(io.MultiReader(bytes.NewReader(data), iotest.ErrReader(io.ErrNoProgress)))
	require.NoError(t, err)
	require.EqualValues(t, len(data), n)
	return into
}

func reload[L saver](t *testing.T, from, into L) L { return load(t, save(t, from), into) }

func remaining(t *testing.T, l Limiter, keys ...string) (tokens []int64) {
	for _, key := range keys {
		tokens = append(tokens, takeKey(t, l, key, 0).Remaining)
	}
	return tokens
}

var goldenLimits = []Limit{{Count: 7, Per: time.Minute, Burst: 100}, {Count: 1000, Per: day}}

// The golden files were saved at the start of 2000, which is a bubble's clock.
// Alice had used 90 tokens and Bob 7, in a Keyed and in a daily Quota of 100.
func TestGoldenFiles(t *testing.T) {
	for name, c := range map[string]struct {
		fresh  func(*testing.T) saver
		minute []int64
	}{
		"v1.keyed": {func(t *testing.T) saver { return newKeyed(t, 2, goldenLimits...) }, []int64{17, 100, 100}},
		"v2.keyed": {func(t *testing.T) saver { return newKeyed(t, 3, goldenLimits...) }, []int64{17, 100, 100}},
		"v1.quota": {func(t *testing.T) saver { return newQuota(t, 2, 100, Day, time.UTC) }, []int64{10, 93, 100}},
	} {
		bubble(t, name, func(t *testing.T) {
			golden, err := os.ReadFile("testdata/" + name)
			require.NoError(t, err)
			l := load(t, golden, c.fresh(t))
			require.Equal(t, []int64{10, 93, 100}, remaining(t, l, "alice", "bob", "carol"))
			if name != "v1.keyed" { // which is written as version 2
				require.Equal(t, golden, save(t, l))
			}

			time.Sleep(time.Minute)
			require.Equal(t, c.minute, remaining(t, load(t, golden, c.fresh(t)), "alice", "bob", "carol"))
			time.Sleep(day - time.Minute)
			require.Equal(t, []int64{100, 100}, remaining(t, load(t, golden, c.fresh(t)), "alice", "bob"))
		})
	}
}

// In v2.keyed, Dave had also used 100 tokens and reserved 7.
func TestGoldenReservation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		golden, err := os.ReadFile("testdata/v2.keyed")
		require.NoError(t, err)
		k := load(t, golden, newKeyed(t, 3, Limit{Count: 1000, Per: time.Minute}))
		require.Equal(t, time.Minute, takeKey(t, k, "dave", 1).RetryAfter)
		time.Sleep(time.Minute)
		require.Equal(t, []int64{900}, remaining(t, k, "dave"))
	})
}

func TestClockThatWentBackForgivesNothing(t *testing.T) {
	var keyed, quota []byte
	limit := Limit{Count: 10, Per: time.Minute}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(36 * time.Hour)
		k, q := newKeyed(t, 1, limit), newQuota(t, 1, 10, Day, time.UTC)
		takeKey(t, k, "k", 10)
		takeKey(t, q, "k", 10)
		keyed, quota = save(t, k), save(t, q)
	})
	synctest.Test(t, func(t *testing.T) {
		require.Equal(t, 6*time.Second, takeKey(t, load(t, keyed, newKeyed(t, 1, limit)), "k", 1).RetryAfter)
		q := load(t, quota, newQuota(t, 1, 10, Day, time.UTC))
		require.Equal(t, day, takeKey(t, q, "k", 1).RetryAfter, "and it lasts one period at most")
		time.Sleep(day - 1)
		require.False(t, takeKey(t, q, "k", 1).OK)
	})
}

func TestReadFromKeepsTheReceiversLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, q := newKeyed(t, 9, Limit{Count: 1000, Per: day}), newQuota(t, 9, 1000, Day, time.UTC)
		takeKey(t, k, "k", 800)
		takeKey(t, q, "k", 800)
		lower := newKeyed(t, 1, Limit{Count: 900, Per: day})
		takeKey(t, lower, "replaced", 1)
		takeKey(t, lower, "kept out", 1)
		require.Equal(t, []int64{100, 900}, remaining(t, reload(t, k, lower), "k", "replaced"))
		require.EqualValues(t, 1, lower.KeptOut())

		west := reload(t, q, newQuota(t, 1, 900, Day, time.FixedZone("", -3600)))
		require.Equal(t, Decision{OK: true, Limit: 900, Remaining: 100, ResetAfter: time.Hour}, takeKey(t, west, "k", 0))
	})
}

func TestQuotaLoadedInAnotherZone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(10 * day)
		berlin, q := zoneNamed(t, "Europe/Berlin"), newQuota(t, 1, 1, Month, time.UTC)
		takeKey(t, q, "k", 1)
		asked, idle := reload(t, q, newQuota(t, 1, 1, Month, berlin)), reload(t, q, newQuota(t, 1, 1, Month, berlin))
		february := time.Until(time.Date(2000, 2, 1, 0, 0, 0, 0, berlin))
		require.Equal(t, february, takeKey(t, asked, "k", 1).RetryAfter)
		time.Sleep(february)
		require.True(t, takeKey(t, idle, "k", 1).OK)
	})
}

func TestReadFromKeepsTheDeepestDebts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys = 500
		for _, fresh := range []func(maxKeys int) saver{
			func(maxKeys int) saver { return newKeyed(t, maxKeys, Limit{Count: keys, Per: day}) },
			func(maxKeys int) saver { return newQuota(t, maxKeys, keys, Day, time.UTC) },
		} {
			l := fresh(keys)
			for i := range int64(keys) {
				takeKey(t, l, strconv.Itoa(int(i)), keys-i)
			}
			require.Equal(t, []int64{0, 1, 2, keys, keys}, remaining(t, reload(t, l, fresh(3)), "0", "1", "2", "3", "499"))
		}
	})
}

// Between the pieces of a save, every key gives its place to another.
func TestSaveOfAFullKeyedWhoseKeysChangeLoads(t *testing.T) {
	const keys = 10_000
	limit := Limit{Count: 100, Per: day}
	k, round := newKeyed(t, keys, limit), 0
	takeKey(t, k, "throttled", 100)
	turnOver := func() {
		round++
		for i := range keys - 1 {
			adjust(t, k, strconv.Itoa((round-1)*keys+i), -1)
			takeKey(t, k, strconv.Itoa(round*keys+i), 1)
		}
	}
	turnOver()
	for range max(2, rounds(5)) { // about half the files hold more than maxKeys
		var data []byte
		_, err := k.WriteTo(writerFunc(func(p []byte) (int, error) {
			turnOver()
			data = append(data, p...)
			return len(p), nil
		}))
		require.NoError(t, err)
		loaded := load(t, data, newKeyed(t, keys, limit))
		require.LessOrEqual(t, loaded.Len(), keys)
		require.False(t, takeKey(t, loaded, "throttled", 1).OK)
	}
}

func TestFailedReadChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := Limit{Count: 10, Per: time.Hour}
		three := func(l saver) []byte {
			for i := range 3 {
				takeKey(t, l, strconv.Itoa(i), 1)
			}
			return save(t, l)
		}
		k, q := newKeyed(t, 2, limit), newQuota(t, 2, 10, Day, time.UTC)
		keyed, quota := three(newKeyed(t, 3, limit)), three(newQuota(t, 3, 10, Day, time.UTC))
		refuse := func(l saver, data []byte) error {
			_, err := l.ReadFrom(bytes.NewReader(data))
			require.Equal(t, []int64{6, 10}, remaining(t, l, "own", "0"))
			return err
		}
		takeKey(t, k, "own", 4)
		takeKey(t, q, "own", 4)
		require.ErrorContains(t, refuse(q, save(t, newQuota(t, 1, 10, Week, time.UTC))), "period is week")
		require.ErrorIs(t, refuse(k, quota), ErrCorrupt)
		require.ErrorIs(t, refuse(q, keyed), ErrCorrupt)
		require.ErrorIs(t, refuse(k, nil), io.EOF)
		for i := range keyed {
			require.ErrorIs(t, refuse(k, keyed[:i]), ErrCorrupt)
			flipped := bytes.Clone(keyed)
			flipped[i] ^= 4
			require.ErrorIs(t, refuse(k, flipped), ErrCorrupt)
		}
		require.ErrorContains(t, refuse(k, forged(t, 2, 5, 0, 1, 5, 0, 1)), "twice")
		require.ErrorContains(t, refuse(k, forged(t, 1, 0, 0, 1)), "hash is 0")
		require.ErrorIs(t, refuse(k, forged(t, math.MaxUint64)), ErrCorrupt)
	})
}

// forged returns a saved Keyed that claims count entries and has these words.
func forged(t *testing.T, count uint64, words ...uint64) []byte {
	data, err := keyedFormat.Marshal(func(f *frame.Writer) {
		f.Uvarint(uint64(time.Now().UnixNano()))
		f.Uint64s([]uint64{1, 2})
		f.Bytes([]byte{1, 0, 0, 9}) // one limit, of 9 that never refill
		f.Uvarint(count)
		f.Uvarint(0) // no reservations
		f.Uint64s(words)
		f.Uvarint(0)
	})
	require.NoError(t, err)
	return data
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// The writer calls Take on every shard, which would hang if a lock were held.
func TestSaveDoesNotStallTake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const keys = 10_000
		for _, fresh := range []func() saver{
			func() saver { return newKeyed(t, keys, Limit{Count: 100, Per: day}) },
			func() saver { return newQuota(t, keys, 100, Day, time.UTC) },
		} {
			l := fresh()
			for i := range keys {
				takeKey(t, l, strconv.Itoa(i), 50)
			}
			var data []byte
			_, err := l.WriteTo(writerFunc(func(p []byte) (int, error) {
				for i := range 1000 {
					takeKey(t, l, strconv.Itoa(i), 1)
				}
				data = append(data, p...)
				return len(p), nil
			}))
			require.NoError(t, err)
			require.Greater(t, len(data), 3<<16, "it must be written in pieces")
			loaded := load(t, data, fresh())
			for i := range keys {
				key := strconv.Itoa(i)
				if got := takeKey(t, loaded, key, 0).Remaining; got > 50 || got < takeKey(t, l, key, 0).Remaining {
					t.Fatalf("key %d has %d tokens", i, got)
				}
			}
			_, err = l.WriteTo(writerFunc(func([]byte) (int, error) { return 0, io.ErrClosedPipe }))
			require.ErrorIs(t, err, io.ErrClosedPipe)
		}
	})
}

// FuzzReadFrom frames its input, so that the checksum does not stop it.
func FuzzReadFrom(f *testing.F) {
	for _, name := range []string{"v2.keyed", "v1.quota"} {
		golden, err := os.ReadFile("testdata/" + name)
		require.NoError(f, err)
		f.Add(golden[12 : len(golden)-4])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		synctest.Test(t, func(t *testing.T) {
			k, q := newKeyed(t, 5, goldenLimits...), newQuota(t, 5, 100, Day, time.UTC)
			for format, l := range map[frame.Format]saver{keyedFormat: k, quotaFormat: q} {
				data, err := format.Marshal(func(f *frame.Writer) { f.Bytes(body) })
				require.NoError(t, err)
				if _, err := l.ReadFrom(bytes.NewReader(data)); err == nil {
					d := takeKey(t, l, "alice", 1)
					require.True(t, d.Remaining >= 0 && d.Remaining < d.Limit && d.OK == (d.RetryAfter == 0) && d.RetryAfter >= 0, d)
					reload(t, l, l)
				}
			}
		})
	})
}
