package redisbloom

import (
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/sysalgo/sysalgo/adapters"
	"github.com/sysalgo/sysalgo/bloom"
	"github.com/sysalgo/sysalgo/internal/bloomlayout"
)

// Bits travel in the saved format, which is how package bloom shows them, and
// in pieces small enough that Redis does not stall on one.
const pieceBytes = 1 << 20

// A piece is a run of bytes in a shard.
type piece struct {
	shard        uint64
	offset, size int
}

// pieces yields all the filter's bits, in order.
func (f *Filter) pieces() iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for shard := range f.shape.Segments {
			for offset := 0; offset < f.shardBytes(); offset += pieceBytes {
				if !yield(piece{shard, offset, min(pieceBytes, f.shardBytes()-offset)}) {
					return
				}
			}
		}
	}
}

// Upload creates the named filter as a copy of from, which must not change
// meanwhile. It streams the bits, and no server sees them until all have
// arrived. It fails with [ErrExists] if the name is taken: call [Delete] first,
// or use a new name. After an error it removes what it wrote, if it can.
func Upload(ctx context.Context, client redis.UniversalClient, name string, from *bloom.Filter, options ...adapters.Option) (*Filter, error) {
	f, err := newHandle(ctx, client, name, options)
	if err != nil {
		return nil, err
	}
	if from == nil {
		return nil, f.fail(errors.New("the filter to upload is nil"))
	}
	r, w := io.Pipe()
	var saving sync.WaitGroup
	defer saving.Wait()
	defer r.Close() // which ends WriteTo, if the upload fails first
	saving.Go(func() {
		_, err := from.WriteTo(w)
		w.CloseWithError(err)
	})
	if err := f.upload(ctx, r); err != nil {
		return nil, f.fail(err)
	}
	return f, nil
}

func (f *Filter) upload(ctx context.Context, saved io.Reader) (err error) {
	in := bloomlayout.Format.NewReader(saved, math.MaxInt64)
	var shape [bloomlayout.ShapeBytes]byte
	if in.Bytes(shape[:]); in.Err() != nil {
		return in.Err()
	}
	if f.shape, err = bloomlayout.DecodeShape(shape); err != nil {
		return err
	}
	return f.create(ctx, func() error {
		buf := make([]byte, min(pieceBytes, f.shardBytes()))
		for p := range f.pieces() {
			in.Bytes(buf[:p.size])
			if err := f.guarded(ctx, p.shard, building, "setrange", p.offset, buf[:p.size]).Err(); err != nil {
				return err
			}
			if err := f.renew(ctx); err != nil {
				return err
			}
		}
		return in.Finish()
	})
}

// Download returns a copy of the filter in memory, to query, measure or save.
// It streams the bits, and adds may go on. The copy has every key added before
// the call, and may have those added during it.
func (f *Filter) Download(ctx context.Context) (*bloom.Filter, error) {
	if f.client == nil {
		return nil, errZero
	}
	r, w := io.Pipe()
	defer r.Close() // which ends download, if Read fails first
	go func() { w.CloseWithError(f.download(ctx, w)) }()
	local, err := bloom.Read(r, math.MaxInt64)
	if err != nil {
		return nil, f.fail(err)
	}
	return local, nil
}

func (f *Filter) download(ctx context.Context, w io.Writer) error {
	out := bloomlayout.Format.NewWriter(w)
	shape := f.shape.Encode()
	out.Bytes(shape[:])
	for p := range f.pieces() {
		bits, err := f.guarded(ctx, p.shard, ready, "getrange", p.offset, p.offset+p.size-1).Text()
		if err != nil {
			return err
		}
		out.Bytes([]byte(bits))
	}
	_, err := out.Finish()
	return err
}
