package frame

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
)

// A Writer writes one frame. After a failure it discards what it is given,
// and Finish returns the error.
type Writer struct {
	name    []byte
	dst     io.Writer
	body    int    // where the chunk's bytes start in buf
	room    []byte // the rest of the chunk; empty after a failure or Finish
	sum     uint32
	written int64
	err     error
	buf     buffer // the chunk being filled, after the header if that is unwritten
}

// NewWriter starts a frame on dst.
func (f Format) NewWriter(dst io.Writer) *Writer {
	w := new(Writer)
	w.start(f, dst)
	return w
}

func (w *Writer) start(f Format, dst io.Writer) {
	w.name, w.dst, w.body = append(w.name[:0], f.Name...), dst, headerSize+4
	w.sum, w.written, w.err = 0, 0, nil
	copy(w.buf[:4], f.Magic)
	binary.LittleEndian.PutUint32(w.buf[4:], f.Version)
	w.room = w.buf[w.body:][:chunkSize]
}

// Bytes adds p to the body.
func (w *Writer) Bytes(p []byte) {
	for len(p) > 0 && len(w.room) > 0 {
		n := copy(w.room, p)
		if w.room, p = w.room[n:], p[n:]; len(w.room) == 0 {
			w.flush()
		}
	}
}

// Sized adds the length of p as a uvarint, and then p.
func (w *Writer) Sized(p []byte) {
	w.Uvarint(uint64(len(p)))
	w.Bytes(p)
}

// Uvarint adds v in the form of [binary.AppendUvarint].
func (w *Writer) Uvarint(v uint64) {
	if len(w.room) > binary.MaxVarintLen64 { // it will not fill this chunk
		w.room = w.room[binary.PutUvarint(w.room, v):]
		return
	}
	var buf [binary.MaxVarintLen64]byte
	w.Bytes(binary.AppendUvarint(buf[:0], v))
}

// Uint16s adds each word as two bytes.
func (w *Writer) Uint16s(words []uint16) { writeWords(w, words) }

// Uint64s adds each word as eight bytes.
func (w *Writer) Uint64s(words []uint64) { writeWords(w, words) }

// Grow says that about n more bytes will be added. If the frame is being
// written to memory, room for them is made in one step.
func (w *Writer) Grow(n int) {
	if buf, ok := w.dst.(*bytes.Buffer); ok {
		buf.Grow(w.body + n + 8*(n/chunkSize+2))
	}
}

// Err returns the first failure.
func (w *Writer) Err() error { return w.err }

// Fail ends the writing with an error that wraps err, unless w has failed. The
// frame is left unfinished, so no reader takes it for a whole one.
func (w *Writer) Fail(err error) {
	if w.err == nil {
		w.err, w.room = fmt.Errorf("%s: %w", w.name, err), nil
	}
}

// Finish ends the frame, and returns the bytes written and the first error.
func (w *Writer) Finish() (int64, error) {
	if len(w.room) > 0 {
		w.flush()
	}
	w.dst, w.room = nil, nil
	return w.written, w.err
}

func (w *Writer) flush() {
	size := chunkSize - len(w.room)
	binary.LittleEndian.PutUint32(w.buf[w.body-4:], uint32(size))
	chunk := w.buf[:w.body+size]
	w.sum = crc32.Update(w.sum, castagnoli, chunk)
	n, err := w.dst.Write(binary.LittleEndian.AppendUint32(chunk, w.sum))
	w.written += int64(n)
	if err != nil {
		w.Fail(fmt.Errorf("writing: %w", err))
		return
	}
	w.body, w.room = 4, w.buf[4:][:chunkSize]
}
