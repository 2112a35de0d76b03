// Package cleanurl makes the URLs that people paste fit for a Location header,
// and finds the host that a browser would see in them.
package cleanurl

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxBytes is the length of the longest URL, once it is percent-encoded.
const MaxBytes = 8192

// These mistakes get messages of their own.
var (
	hostAndPort  = regexp.MustCompile(`^[^:]+:\d{1,5}([/?#]|$)`) // "intranet:8080/wiki"
	twoAddresses = regexp.MustCompile(`(?i)^\S+://.*[\s\pZ][<("']?(https?://|ftp://|www\.)`)
)

// A URL is a cleaned URL, with the parts that the rules look at.
type URL struct {
	Text   string
	scheme string // in lower case
	Host   string // as the key that [Host] returns; empty if the URL has none
	port   int    // 0 if the URL has none
	Rest   string // what follows the host and port
}

// Clean makes raw fit for a Location header, and changes no other byte. It
// does not use net/url, because parsing and rebuilding alters URLs that work.
// Where a browser might see another host than it does, it refuses.
func Clean(raw string, allowed func(scheme string) bool) (URL, error) {
	raw = Trim(raw)
	if raw == "" {
		return URL{}, errors.New("the URL is empty")
	}
	if len(raw) > MaxBytes {
		return URL{}, fmt.Errorf("the URL has %d bytes, and the limit is %d", len(raw), MaxBytes)
	}
	if err := checkBytes(raw); err != nil {
		return URL{}, err
	}

	scheme, rest, ok := strings.Cut(raw, ":")
	u := URL{scheme: strings.ToLower(scheme), Rest: rest}
	switch {
	case !ok || !IsScheme(scheme): // quote nothing after the colon, where a password would be
		return URL{}, fmt.Errorf("URL %s has no scheme; start it with https://", Quote(scheme))
	case allowed(u.scheme):
	case hostAndPort.MatchString(raw) && u.scheme != "tel" && u.scheme != "sms":
		return URL{}, fmt.Errorf("URL %s has no scheme; start it with https://", Quote(raw))
	default:
		return URL{}, fmt.Errorf("scheme %s is not allowed; start the URL with https://", Quote(scheme))
	}

	var slashes, host, port string
	if authority, rest := cutAuthority(rest); authority != "" {
		var err error
		if host, port, err = u.cleanAuthority(authority); err != nil {
			return URL{}, err
		}
		if needsHost(u.Host) && u.port == 0 && strings.HasPrefix(rest, "//") {
			return URL{}, fmt.Errorf("the URL has two schemes, %s and %s; remove the first", u.scheme, u.Host)
		}
		slashes, u.Rest = "//", rest
	} else if needsHost(u.scheme) {
		return URL{}, fmt.Errorf("the URL has no host after %q; write it like %s://example.com/", scheme+":", u.scheme)
	}

	u.Rest = escape(u.Rest)
	if u.Text = scheme + ":" + slashes + host + port + u.Rest; len(u.Text) > MaxBytes {
		return URL{}, fmt.Errorf("the URL has %d bytes once it is percent-encoded, and the limit is %d", len(u.Text), MaxBytes)
	}
	return u, nil
}

// checkBytes refuses two addresses that were pasted together, and control bytes.
func checkBytes(raw string) error {
	plain := true
	for i := 0; plain && i < len(raw); i++ {
		plain = ' ' < raw[i] && raw[i] <= '~'
	}
	if plain {
		return nil
	}
	if twoAddresses.MatchString(raw) {
		return errors.New("there are two addresses with a space between; give one at a time, or write the space as %20")
	}
	if i := strings.IndexFunc(raw, func(r rune) bool { return r < ' ' || r == 0x7f }); i >= 0 {
		return fmt.Errorf("the URL has control byte %#02x at offset %d; remove it, or write %%%02X", raw[i], i, raw[i])
	}
	return nil
}

// AppendKey appends a form of u that is the same for all the usual ways to write
// it: with the scheme and host in any letter case, with or without the scheme's
// own port, a slash for an empty path, or a fragment.
func (u URL) AppendKey(dst []byte) []byte {
	dst = append(append(append(dst, u.scheme...), ' '), u.Host...) // no part has a space
	if u.port != 0 && (u.scheme != "http" || u.port != 80) && (u.scheme != "https" || u.port != 443) {
		dst = strconv.AppendInt(append(dst, ' '), int64(u.port), 10)
	}
	rest, _, _ := strings.Cut(u.Rest, "#")
	return append(append(dst, " /"...), strings.TrimPrefix(rest, "/")...)
}

// IsWeb reports whether u is an http or https URL.
func (u URL) IsWeb() bool { return IsWeb(u.scheme) }

// Trim drops what copying a URL from a document or a mail leaves around it.
func Trim(s string) string {
	s = strings.TrimFunc(s, IsBlank)
	if strings.HasPrefix(s, "<") && strings.HasSuffix(s, ">") {
		s = strings.TrimFunc(s[1:len(s)-1], IsBlank)
	}
	return s
}

// IsBlank reports whether r is space, or an invisible mark of layout. A joiner
// is neither, since a word can end in one.
func IsBlank(r rune) bool {
	const zeroWidthSpace, wordJoiner, byteOrderMark = '\u200b', '\u2060', '\ufeff'
	if r < utf8.RuneSelf {
		return r == ' ' || r == '\t' || r == '\r' || r == '\n'
	}
	return r == zeroWidthSpace || r == wordJoiner || r == byteOrderMark || unicode.In(r, unicode.Z, unicode.Bidi_Control)
}

// cutAuthority splits "//host:port/path" into "host:port" and "/path".
func cutAuthority(s string) (authority, rest string) {
	s, ok := strings.CutPrefix(s, "//")
	if !ok {
		return "", s
	}
	for i := range len(s) {
		if c := s[i]; c == '/' || c == '?' || c == '#' {
			return s[:i], s[i:]
		}
	}
	return s, ""
}

// cleanAuthority sets u's host and port, and returns them as they are written:
// the host in ASCII, and the port with its colon.
func (u *URL) cleanAuthority(s string) (host, port string, err error) {
	if strings.Contains(s, "@") {
		return "", "", errors.New("the URL has a user name or password; remove everything up to the @")
	}
	host = s
	if i := strings.LastIndexByte(s, ':'); i > strings.LastIndexByte(s, ']') {
		host, port = s[:i], s[i:]
	}
	if len(port) > 1 {
		n, err := strconv.ParseUint(port[1:], 10, 16)
		if err != nil {
			return "", "", fmt.Errorf("port %s is not a number from 0 to 65535", Quote(port[1:]))
		}
		u.port = int(n)
	}
	host, u.Host, err = Host(host)
	return host, port, err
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

// IsWeb reports whether a scheme in lower case is http or https.
func IsWeb(scheme string) bool { return scheme == "http" || scheme == "https" }

// IsScheme reports whether s has the form of a scheme.
func IsScheme(s string) bool {
	for i := range len(s) {
		if c := s[i]; !isLetter(c) && (i == 0 || !isDigit(c) && c != '+' && c != '-' && c != '.') {
			return false
		}
	}
	return s != ""
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// Quote returns a user's text for a message, cut short if it is long.
func Quote(s string) string {
	const most = 80
	for i := range s { // the start of each character
		if i >= most {
			return strconv.Quote(s[:i]) + "..."
		}
	}
	return strconv.Quote(s)
}
