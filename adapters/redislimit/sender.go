package redislimit

import (
	"crypto/rand"
	"strings"
	"sync"
)

// A sender makes one call at a time, and numbers its calls. So to recognise a
// call that is sent again, Redis needs only a receipt for the sender's last one.
type sender struct {
	name  string
	calls float64
}

// A senderPool has as many senders as it has had calls in flight at once.
type senderPool struct {
	prefix string
	mu     sync.Mutex
	idle   []*sender
}

func (p *senderPool) get() *sender {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		s := p.idle[last]
		p.idle = p.idle[:last]
		return s
	}
	prefix := p.prefix
	if hashTag(prefix) == prefix { // the bytes that receiptKey adds must not close a brace
		prefix = strings.ReplaceAll(prefix, "{", "")
	}
	return &sender{name: prefix + "receipt:" + rand.Text()[:16]}
}

func (p *senderPool) put(s *sender) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, s)
}

// receiptKey returns a key of the sender's in the Cluster slot of key, since a
// script can reach only one slot. A slot comes from a CRC-16, which depends only
// on the last two bytes XOR the CRC of the rest. So two bytes can select any slot.
func (s *sender) receiptKey(key string) string {
	tag := "\x00" + hashTag(key) // a leading zero changes no CRC, and makes two bytes at least
	n := len(tag) - 2
	x := crc16(s.name) ^ crc16(tag[:n])
	return s.name + string([]byte{byte(x>>8) ^ tag[n], byte(x) ^ tag[n+1]})
}

// hashTag returns the part of key that decides its Cluster slot.
func hashTag(key string) string {
	_, rest, _ := strings.Cut(key, "{")
	if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
		return tag
	}
	return key
}

// crc16 is the XMODEM checksum, with the polynomial x^16 + x^12 + x^5 + 1.
func crc16(s string) (crc uint16) {
	for i := range len(s) {
		x := crc>>8 ^ uint16(s[i])
		x ^= x >> 4
		crc = crc<<8 ^ x<<12 ^ x<<5 ^ x
	}
	return crc
}
