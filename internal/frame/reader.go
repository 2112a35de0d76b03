package frame

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// A Reader reads one frame, and nothing after it. After a failure it returns
// zeros, and Err and Finish return the error.
type Reader struct {
	name       []byte
	magic      [4]byte
	newest     uint32 // the last version that can be read
	src        io.Reader
	limit      int64
	limitIsEnd bool // the limit is the size of the input, not the caller's choice
	read       int64
	version    uint32
	sum        uint32
	buf        *buffer
	unread     []byte // the rest of the current chunk
	joined     []byte // for bytes that lie across chunks
	last       bool   // the current chunk ends the frame
	err        error
}

// NewReader starts to read a frame of at most maxBytes from src. If src is
// already at its end, the failure matches both [io.EOF] and [ErrCorrupt].
func (f Format) NewReader(src io.Reader, maxBytes int64) *Reader {
	r := new(Reader)
	r.start(f, src, maxBytes)
	return r
}

func (r *Reader) start(f Format, src io.Reader, maxBytes int64) {
	*r = Reader{name: append(r.name[:0], f.Name...), newest: f.Version, src: src, limit: maxBytes, buf: r.buf, joined: r.joined}
	copy(r.magic[:], f.Magic)
}

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// Version returns the format version that the frame was written in, or zero
// after a failure.
func (r *Reader) Version() uint32 {
	if r.read == 0 {
		r.readChunk()
	}
	if r.err != nil {
		return 0
	}
	return r.version
}

// Corruptf fails with an error that wraps [ErrCorrupt], unless r has failed.
func (r *Reader) Corruptf(format string, args ...any) {
	r.Fail(fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...)))
}

// Expect reports whether count more items of size bytes each can fit within
// the limit, and fails if not. Call it before allocating for a count that was
// read.
func (r *Reader) Expect(count uint64, size int) bool {
	room := int64(len(r.unread))
	if !r.last {
		room += max(r.limit-r.read, 0)
	}
	if count > uint64(room)/uint64(size) {
		// Only reading on tells a large frame from one that ends early.
		for r.more() {
			r.unread = nil
		}
	}
	return r.err == nil
}

// Bytes fills p from the body.
func (r *Reader) Bytes(p []byte) { clear(r.fill(p)) }

// fill returns the part of p that a failure left untouched.
func (r *Reader) fill(p []byte) (rest []byte) {
	for len(p) > 0 && r.more() {
		n := copy(p, r.unread)
		p, r.unread = p[n:], r.unread[n:]
	}
	return p
}

// Next returns the next n bytes of the body, mostly without copying them. They are
// valid until r is next used. After a failure they are zeros.
func (r *Reader) Next(n int) (p []byte) {
	if n > len(r.unread) {
		r.joined = slices.Grow(r.joined[:0], n)[:n]
		r.Bytes(r.joined)
		return r.joined
	}
	p, r.unread = r.unread[:n], r.unread[n:]
	return p
}

// Sized reads what [Writer.Sized] wrote. Memory grows as the bytes arrive, so
// a false length costs little.
func (r *Reader) Sized() []byte { return r.AppendSized(nil) }

// AppendSized is like Sized, but appends to p. After a failure it returns nil.
func (r *Reader) AppendSized(p []byte) []byte {
	for n := r.Uvarint(); n > 0 && r.more(); {
		take := min(n, uint64(len(r.unread)))
		p, r.unread, n = append(p, r.unread[:take]...), r.unread[take:], n-take
	}
	if r.err != nil {
		return nil
	}
	return p
}

// Uvarint reads what [Writer.Uvarint] wrote.
func (r *Reader) Uvarint() uint64 {
	if p := r.unread; len(p) > 0 && p[0] < 0x80 { // most are this short
		r.unread = r.unread[1:]
		return uint64(p[0])
	}
	if v, n := binary.Uvarint(r.unread); n > 0 { // it lies within this chunk
		r.unread = r.unread[n:]
		return v
	}
	var buf [binary.MaxVarintLen64]byte
	for i := range buf {
		if r.Bytes(buf[i : i+1]); buf[i] < 0x80 {
			break
		}
	}
	v, n := binary.Uvarint(buf[:])
	if n <= 0 {
		r.Corruptf("a number overflows 64 bits")
	}
	if r.err != nil {
		return 0
	}
	return v
}

// Uint64s fills words from the body. After a failure they mean nothing.
func (r *Reader) Uint64s(words []uint64) { readWords(r, words) }

// Finish checks that the whole body was read, and returns the first failure.
func (r *Reader) Finish() error {
	if len(r.unread) == 0 && !r.last {
		r.readChunk()
	}
	if len(r.unread) > 0 {
		r.Corruptf("it is longer than its contents")
	}
	r.src = nil
	return r.err
}

// more makes unread bytes available, or fails.
func (r *Reader) more() bool {
	for len(r.unread) == 0 && r.err == nil {
		if r.last {
			r.Corruptf("it is cut short")
		} else {
			r.readChunk()
		}
	}
	return r.err == nil
}

func (r *Reader) readHeader() {
	header := r.next(headerSize)
	if header == nil {
		return
	}
	r.sum = crc32.Checksum(header, castagnoli)
	r.version = binary.LittleEndian.Uint32(header[4:])
	if magic := header[:4]; [4]byte(magic) != r.magic {
		r.Corruptf("it starts with %q, not %q", magic, r.magic[:])
	}
}

func (r *Reader) readChunk() {
	if r.read == 0 {
		r.readHeader()
	}
	length := r.next(4)
	if length == nil {
		return
	}
	r.sum = crc32.Update(r.sum, castagnoli, length)
	n := binary.LittleEndian.Uint32(length)
	if n > chunkSize {
		r.Corruptf("a chunk claims %d bytes", n)
		return
	}
	chunk := r.next(int(n) + 4)
	if chunk == nil {
		return
	}
	r.sum = crc32.Update(r.sum, castagnoli, chunk[:n])
	switch {
	case r.sum != binary.LittleEndian.Uint32(chunk[n:]):
		r.Corruptf("the checksum at byte %d is wrong", r.read-4)
	case r.version == 0 || r.version > r.newest: // after the checksum, so that damage is not taken for a new format
		r.Fail(fmt.Errorf("format version %d is unknown; this release reads up to version %d", r.version, r.newest))
	default:
		r.unread, r.last = chunk[:n], n < chunkSize
	}
}

// next returns the next n bytes of the source, or nil on failure.
func (r *Reader) next(n int) []byte {
	if r.err != nil {
		return nil
	}
	room := max(r.limit-r.read, 0)
	if int64(n) > room {
		n = int(room) + 1 // one byte past the limit shows whether the input goes on
	}
	if r.buf == nil {
		r.buf = new(buffer)
	}
	got, err := io.ReadFull(r.src, r.buf[:n])
	switch r.read += int64(got); {
	case err == nil && int64(n) <= room:
		return r.buf[:n]
	case errors.Is(err, io.EOF) && r.read == 0:
		r.Fail(errNoFrame{})
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		r.cutShort()
	case err != nil:
		r.Fail(fmt.Errorf("reading: %w", err))
	default:
		r.Fail(fmt.Errorf("the data is larger than the limit of %d bytes, or is damaged", r.limit))
	}
	return nil
}

func (r *Reader) cutShort() {
	if r.read < r.limit || r.limitIsEnd {
		r.Corruptf("it is cut short")
	} else {
		r.Corruptf("it is cut short, or was cut off as larger than the limit of %d bytes", r.limit)
	}
}

// errNoFrame is an input that ends where a frame would start. That is the clean
// end of a stream of frames, and damage to a caller that expects one.
type errNoFrame struct{}

func (errNoFrame) Error() string   { return ErrCorrupt.Error() + ": the input has ended" }
func (errNoFrame) Unwrap() []error { return []error{ErrCorrupt, io.EOF} }

// Fail ends the reading with an error that wraps err, unless r has failed.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err, r.unread = fmt.Errorf("%s: %w", r.name, err), nil
	}
}
