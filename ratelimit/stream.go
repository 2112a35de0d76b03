package ratelimit

import (
	"context"
	"errors"
	"io"
)

// NewReader returns a reader that takes a token from b for each byte that it
// reads from r. A Read gives at most Burst bytes, whatever the size of its
// buffer. It pays after it has read, so a source that blocks holds no tokens,
// and any number of readers and writers can share b.
//
// If it cannot pay, as when ctx ends, Read returns the bytes along with the
// error of [TokenBucket.Wait], and reads no more.
func NewReader(ctx context.Context, r io.Reader, b *TokenBucket) io.Reader {
	return &reader{ctx: ctx, src: r, bucket: b, err: checkBucket(b)}
}

// NewWriter returns a writer that takes a token from b for each byte that it
// writes to w. A Write goes in pieces of at most Burst bytes, and pays for each
// beforehand. Bytes that w does not take are refunded.
//
// If it cannot pay, as when ctx ends, Write returns the count so far and the
// error of [TokenBucket.Wait].
func NewWriter(ctx context.Context, w io.Writer, b *TokenBucket) io.Writer {
	return &writer{ctx, w, b}
}

func checkBucket(b *TokenBucket) error {
	switch {
	case b == nil:
		return errors.New("ratelimit: the bucket is nil")
	case b.start.IsZero():
		return errZero
	}
	return nil
}

type reader struct {
	ctx    context.Context
	src    io.Reader
	bucket *TokenBucket
	err    error // why it could not pay
}

func (r *reader) Read(p []byte) (int, error) {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.src.Read(p[:r.bucket.fit(len(p))])
	for owed := n; owed > 0; {
		var paid int
		if paid, r.err = r.bucket.waitUpTo(r.ctx, owed); r.err != nil {
			return n, r.err
		}
		owed -= paid
	}
	return n, err
}

type writer struct {
	ctx    context.Context
	dst    io.Writer
	bucket *TokenBucket
}

func (w *writer) Write(p []byte) (written int, err error) {
	if err := checkBucket(w.bucket); err != nil {
		return 0, err
	}
	for written < len(p) {
		paid, err := w.bucket.waitUpTo(w.ctx, len(p)-written)
		if err != nil {
			return written, err
		}
		n, err := w.dst.Write(p[written : written+paid])
		written += n
		if n < paid {
			_ = w.bucket.Refund(int64(paid - n)) // fails only on a negative count
			if err == nil {
				err = io.ErrShortWrite
			}
		}
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// fit returns n, or Burst if that is less.
func (b *TokenBucket) fit(n int) int {
	d, _ := b.Take(0) // no tokens always fit
	return int(min(int64(n), d.Limit))
}

// waitUpTo waits for as many of n tokens as fit, and returns that number.
func (b *TokenBucket) waitUpTo(ctx context.Context, n int) (int, error) {
	for {
		piece := b.fit(n)
		err := b.Wait(ctx, int64(piece))
		// If SetLimit lowered Burst in the meantime, try again with what fits now.
		if !errors.Is(err, ErrTooLarge) || errors.Is(err, errNoRefill) {
			return piece, err
		}
	}
}
