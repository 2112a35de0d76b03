package ratelimit

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

var content = bytes.Repeat([]byte("0123456789"), 105)

// copiers move content through a bucket, with a buffer larger than any Burst.
var copiers = map[string]func(context.Context, io.Writer, *TokenBucket) (int64, error){
	"reader": func(ctx context.Context, w io.Writer, b *TokenBucket) (int64, error) {
		return io.Copy(w, NewReader(ctx, iotest.DataErrReader(bytes.NewReader(content)), b))
	},
	"writer": func(ctx context.Context, w io.Writer, b *TokenBucket) (int64, error) {
		return io.Copy(NewWriter(ctx, w, b), bytes.NewReader(content))
	},
}

func TestStreamsKeepToTheRate(t *testing.T) {
	for name, copyAll := range copiers {
		bubble(t, name, func(t *testing.T) {
			b, start := newBucket(t, Limit{Count: 100, Per: time.Second, Burst: 50}), time.Now()
			var got []byte
			_, err := copyAll(t.Context(), writerFunc(func(p []byte) (int, error) {
				got = append(got, p...)
				require.LessOrEqual(t, len(got), 50+int(time.Since(start)/(10*time.Millisecond)))
				return len(p), nil
			}), b)
			require.NoError(t, err)
			require.Equal(t, content, got)
			require.Equal(t, 10*time.Second, time.Since(start))

			// Burst falls below the piece that is being waited for.
			c := begin(t.Context(), func(ctx context.Context) error { _, err := copyAll(ctx, io.Discard, b); return err })
			require.NoError(t, b.SetLimit(Limit{Count: 100, Per: time.Second, Burst: 7}))
			c.expect(t, nil, 10500*time.Millisecond)

			n, err := copyAll(within(t, time.Second), io.Discard, b)
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.InDelta(t, 100, n, 7)
			_, err = copyAll(t.Context(), io.Discard, newBucket(t, Limit{Burst: 10}))
			require.ErrorIs(t, err, ErrTooLarge)
			_, err = copyAll(t.Context(), io.Discard, nil)
			require.ErrorContains(t, err, "bucket is nil")
			_, err = copyAll(t.Context(), io.Discard, new(TokenBucket))
			require.ErrorIs(t, err, errZero)
		})
	}
}

func TestWriterOutlastsALimitThatGoesDownAndBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fast := Limit{Count: 1000, Per: time.Second}
		b := newBucket(t, fast)
		mustTake(t, b, 1000)
		c := begin(t.Context(), func(ctx context.Context) error { _, err := copiers["writer"](ctx, io.Discard, b); return err })
		for range 20 {
			require.NoError(t, b.SetLimit(Limit{Count: 100, Per: time.Second}))
			require.NoError(t, b.SetLimit(fast))
			synctest.Wait()
		}
		c.expect(t, nil, 1050*time.Millisecond)
	})
}

func TestReaderIsAReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		require.NoError(t, iotest.TestReader(NewReader(t.Context(), bytes.NewReader(content), emptyBucket(t)), content))
	})
}

func TestStreamsPayOnlyForWhatMoves(t *testing.T) {
	b := newBucket(t, Limit{Burst: 100})
	_, err := io.ReadAll(NewReader(t.Context(), strings.NewReader("abc"), b))
	require.NoError(t, err)
	n, err := NewWriter(t.Context(), writerFunc(func([]byte) (int, error) { return 4, nil }), b).Write(content[:50])
	require.Equal(t, 4, n)
	require.ErrorIs(t, err, io.ErrShortWrite)
	require.Equal(t, 100-3-4, drain(b))
}
