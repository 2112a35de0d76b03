// Package frame gives saved bytes a magic, a version and checksums.
//
// A frame is a header and one or more chunks. Integers are little-endian.
//
//	header  magic (4 bytes), version (uint32)
//	chunk   length (uint32), that many bytes of the body, checksum (uint32)
//
// Every chunk but the last holds 65,536 bytes, and the last holds fewer. A
// checksum is the CRC-32C of the frame so far, less the earlier checksums.
// So a writer needs no total size, and a reader decodes only checked bytes
// and stops at the frame's end.
//
// A [Codec] builds a type's saving methods on that.
package frame

import (
	"bytes"
	"errors"
	"hash/crc32"
)

const (
	headerSize = 8
	chunkSize  = 1 << 16
)

// A buffer holds a chunk, with the header before it.
type buffer [headerSize + 4 + chunkSize + 4]byte

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// ErrCorrupt means that saved bytes are damaged, cut short or of another kind.
var ErrCorrupt = errors.New("damaged data")

// A Format is one kind of saved data.
type Format struct {
	Name    string // starts each error message
	Magic   string // four bytes
	Version uint32 // the version written; versions from 1 to this one are read
}

// Marshal returns the frame whose body encode writes.
func (f Format) Marshal(encode func(*Writer)) ([]byte, error) {
	var buf bytes.Buffer
	_, err := Codec{Format: f, Encode: encode}.WriteTo(&buf)
	return buf.Bytes(), err
}

// Unmarshal calls decode on the body of data, which must be exactly one frame.
// The caller keeps what decode built only if the error is nil.
func (f Format) Unmarshal(data []byte, decode func(*Reader)) error {
	src := bytes.NewReader(data)
	r := readers.Get().(*Reader)
	defer readers.Put(r)
	r.start(f, src, int64(len(data)))
	r.limitIsEnd = true
	decode(r)
	if r.Finish() == nil && src.Len() > 0 {
		r.Corruptf("%d bytes follow its end", src.Len())
	}
	return r.Err()
}
