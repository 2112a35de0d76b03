package shortener

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const maxHostBytes = 253 // what DNS allows

// hostProfile maps hosts as browsers do. idna.Lookup is stricter, and refuses
// real hosts that have an underscore or two hyphens.
var hostProfile = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// A target is a cleaned URL, with the parts that the rules look at.
type target struct {
	url    string
	scheme string // in lower case
	host   string // as cleanHost's key; empty if the URL has none
	port   int    // 0 if the URL has none
	rest   string // what follows the host and port
}

// cleanURL makes raw fit for a Location header, and changes no other byte. It
// does not use net/url, because parsing and rebuilding alters URLs that work.
// Where a browser might see another host than it does, it refuses.
func cleanURL(raw string, allowed func(scheme string) bool) (target, error) {
	raw = strings.Trim(raw, " \t\r\n\u00a0\u3000")
	if raw == "" {
		return target{}, errors.New("the URL is empty")
	}
	if len(raw) > MaxURLBytes {
		return target{}, fmt.Errorf("the URL has %d bytes, and the limit is %d", len(raw), MaxURLBytes)
	}
	for i := range len(raw) {
		if c := raw[i]; c < ' ' || c == 0x7f {
			return target{}, fmt.Errorf("the URL has control byte %#02x at offset %d; remove it, or write %%%02X", c, i, c)
		}
	}

	scheme, rest, ok := strings.Cut(raw, ":")
	if !ok || !isScheme(scheme) {
		start, _, _ := strings.Cut(raw, ":") // a password would follow a colon
		return target{}, fmt.Errorf("URL %s has no scheme; start it with https://", quote(start))
	}
	t := target{scheme: strings.ToLower(scheme), rest: rest}
	if !allowed(t.scheme) {
		return target{}, fmt.Errorf("scheme %s is not allowed; start the URL with https://", quote(scheme))
	}

	start := scheme + ":"
	if authority, rest := cutAuthority(rest); authority != "" {
		authority, err := t.cleanAuthority(authority)
		if err != nil {
			return target{}, err
		}
		start, t.rest = start+"//"+authority, rest
	} else if needsHost(t.scheme) {
		return target{}, fmt.Errorf("the URL has no host after %q; write it like %s://example.com/", start, t.scheme)
	}

	t.rest = escape(t.rest)
	if t.url = start + t.rest; len(t.url) > MaxURLBytes {
		return target{}, fmt.Errorf("the URL has %d bytes once it is percent-encoded, and the limit is %d", len(t.url), MaxURLBytes)
	}
	return t, nil
}

// cutAuthority splits "//host:port/path" into "host:port" and "/path".
func cutAuthority(s string) (authority, rest string) {
	s, ok := strings.CutPrefix(s, "//")
	if !ok {
		return "", s
	}
	if i := strings.IndexAny(s, "/?#"); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// cleanAuthority sets t's host and port, and returns s in ASCII.
func (t *target) cleanAuthority(s string) (string, error) {
	if strings.Contains(s, "@") {
		return "", errors.New("the URL has a user name or password; remove everything up to the @")
	}
	host, port := s, ""
	if i := strings.LastIndexByte(s, ':'); i > strings.LastIndexByte(s, ']') {
		host, port = s[:i], s[i:]
	}
	if len(port) > 1 {
		n, err := strconv.ParseUint(port[1:], 10, 16)
		if err != nil {
			return "", fmt.Errorf("port %s is not a number from 0 to 65535", quote(port[1:]))
		}
		t.port = int(n)
	}
	host, key, err := cleanHost(host)
	t.host = key
	return host + port, err
}

// cleanHost returns the host in ASCII, and a key that is the same for every
// way of writing it.
func cleanHost(host string) (ascii, key string, err error) {
	if inner, ok := strings.CutPrefix(host, "["); ok {
		inner, closed := strings.CutSuffix(inner, "]")
		addr, err := netip.ParseAddr(inner)
		if !closed || err != nil || !addr.Is6() || addr.Zone() != "" {
			return "", "", fmt.Errorf("host %s is not an IPv6 address", quote(host))
		}
		return host, addr.Unmap().String(), nil
	}

	ascii = host
	// Punycode takes quadratic time, so a host that cannot fit is left to fail below.
	if len(host) <= utf8.UTFMax*maxHostBytes && strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if ascii, err = hostProfile.ToASCII(host); err != nil || !utf8.ValidString(host) {
			return "", "", fmt.Errorf("host %s is not a valid international name", quote(host))
		}
	}
	key = strings.TrimSuffix(ascii, ".")
	if len(key) > maxHostBytes {
		return "", "", fmt.Errorf("host %s is longer than %d bytes", quote(host), maxHostBytes)
	}
	key = strings.ToLower(key)
	for label := range strings.SplitSeq(key, ".") {
		if !isName(label) {
			return "", "", fmt.Errorf("host %s must be letters, digits, '-' or '_', with single dots between", quote(host))
		}
	}
	// Browsers read 0x7f.1 and 2130706433 as addresses, which would slip past a block.
	if isNumber(key[strings.LastIndexByte(key, '.')+1:]) {
		if _, err := netip.ParseAddr(key); err != nil {
			return "", "", fmt.Errorf("host %s ends in a number; write an IPv4 address like 192.0.2.1", quote(host))
		}
	}
	return ascii, key, nil
}

// escape percent-encodes spaces and bytes that are not ASCII.
func escape(s string) string {
	const hex = "0123456789ABCDEF"
	var out []byte
	done := 0
	for i := range len(s) {
		if c := s[i]; c == ' ' || c >= utf8.RuneSelf {
			out = append(append(out, s[done:i]...), '%', hex[c>>4], hex[c&15])
			done = i + 1
		}
	}
	if out == nil {
		return s
	}
	return string(out) + s[done:]
}

// needsHost reports whether browsers find a host in a URL of this scheme even
// when the slashes before it are missing or wrong.
func needsHost(scheme string) bool {
	switch scheme {
	case "http", "https", "ftp", "ws", "wss":
		return true
	}
	return false
}

func isScheme(s string) bool {
	for i := range len(s) {
		if c := s[i]; !isLetter(c) && (i == 0 || !isDigit(c) && c != '+' && c != '-' && c != '.') {
			return false
		}
	}
	return s != ""
}

// isName reports whether s is one or more letters, digits, hyphens and underscores.
func isName(s string) bool {
	for i := range len(s) {
		if c := s[i]; !isLetter(c) && !isDigit(c) && c != '-' && c != '_' {
			return false
		}
	}
	return s != ""
}

func isNumber(label string) bool {
	if digits, ok := strings.CutPrefix(label, "0x"); ok {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
