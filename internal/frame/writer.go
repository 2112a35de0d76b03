package frame

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
)

// A Writer writes one frame. After a failure it discards what it is given,
// and Finish returns the error.
type Writer struct {
	name    string
	dst     io.Writer
	buf     []byte // the chunk being filled, after the header if that is unwritten
	body    int    // where the chunk's bytes start in buf
	sum     uint32
	written int64
	err     error
}

// NewWriter starts a frame on dst.
func (f Format) NewWriter(dst io.Writer) *Writer {
	buf := append(make([]byte, 0, 128), f.Magic...)
	buf = binary.LittleEndian.AppendUint32(buf, f.Version)
	return &Writer{name: f.Name, dst: dst, buf: buf[:headerSize+4], body: headerSize + 4}
}

// Bytes adds p to the body.
func (w *Writer) Bytes(p []byte) {
	for len(p) > 0 && w.err == nil {
		n := min(len(p), w.body+chunkSize-len(w.buf))
		w.buf, p = append(w.buf, p[:n]...), p[n:]
		if len(w.buf) == w.body+chunkSize {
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
	var buf [binary.MaxVarintLen64]byte
	w.Bytes(binary.AppendUvarint(buf[:0], v))
}

// Uint16s adds each word as two bytes.
func (w *Writer) Uint16s(words []uint16) { writeWords(w, words) }

// Uint64s adds each word as eight bytes.
func (w *Writer) Uint64s(words []uint64) { writeWords(w, words) }

// Finish ends the frame, and returns the bytes written and the first error.
func (w *Writer) Finish() (int64, error) {
	w.flush()
	return w.written, w.err
}

func (w *Writer) flush() {
	if w.err == nil {
		binary.LittleEndian.PutUint32(w.buf[w.body-4:], uint32(len(w.buf)-w.body))
		w.sum = crc32.Update(w.sum, castagnoli, w.buf)
		w.buf = binary.LittleEndian.AppendUint32(w.buf, w.sum)
		n, err := w.dst.Write(w.buf)
		w.written += int64(n)
		if err != nil {
			w.err = fmt.Errorf("%s: writing: %w", w.name, err)
		}
	}
	w.buf, w.body = w.buf[:4], 4
}
