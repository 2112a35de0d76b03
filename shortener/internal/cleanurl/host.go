package cleanurl

import (
	"fmt"
	"net/netip"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const maxHostBytes = 253 // what DNS allows

// hostProfile maps hosts as browsers do. idna.Lookup is stricter, and refuses
// real hosts that have an underscore or two hyphens.
var hostProfile = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// Host returns the host in ASCII, and a key that is the same for every
// way of writing it.
func Host(host string) (ascii, key string, err error) {
	if inner, ok := strings.CutPrefix(host, "["); ok {
		inner, closed := strings.CutSuffix(inner, "]")
		addr, err := netip.ParseAddr(inner)
		if !closed || err != nil || !addr.Is6() || addr.Zone() != "" {
			return "", "", fmt.Errorf("host %s is not an IPv6 address", Quote(host))
		}
		return host, addr.Unmap().String(), nil
	}

	ascii = host
	// Punycode takes quadratic time, so a host that cannot fit is left to fail below.
	if len(host) <= utf8.UTFMax*maxHostBytes && strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		// Browsers have mapped ẞ to ß since Unicode 15.1. Older tables make it "ss".
		if ascii, err = hostProfile.ToASCII(strings.ReplaceAll(host, "ẞ", "ß")); err != nil || !utf8.ValidString(host) {
			return "", "", fmt.Errorf("host %s is not a valid international name", Quote(host))
		}
	}
	key = strings.TrimSuffix(ascii, ".")
	if len(key) > maxHostBytes {
		return "", "", fmt.Errorf("host %s is longer than %d bytes", Quote(host), maxHostBytes)
	}
	key = strings.ToLower(key)
	for label := range strings.SplitSeq(key, ".") {
		if !IsName(label) {
			return "", "", fmt.Errorf("host %s must be letters, digits, '-' or '_', with single dots between", Quote(host))
		}
	}
	// Browsers read 0x7f.1 and 2130706433 as addresses, which would slip past a block.
	if isNumber(key[strings.LastIndexByte(key, '.')+1:]) {
		if _, err := netip.ParseAddr(key); err != nil {
			return "", "", fmt.Errorf("host %s ends in a number; write an IPv4 address like 192.0.2.1", Quote(host))
		}
	}
	return ascii, key, nil
}

// isLocal reports whether a host's key names the machine that looks it up.
func isLocal(key string) bool {
	if key == "localhost" || strings.HasSuffix(key, ".localhost") {
		return true
	}
	addr, err := netip.ParseAddr(key)
	return err == nil && (addr.IsLoopback() || addr.IsUnspecified())
}

// IsName reports whether s is one or more letters, digits, hyphens and underscores.
func IsName(s string) bool {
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
