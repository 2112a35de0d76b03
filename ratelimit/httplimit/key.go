package httplimit

import (
	"cmp"
	"iter"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// nat64 holds IPv4 clients as a translator shows them to an IPv6-only server
// (RFC 6052). They all lie in one /64, but they are not one client.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// ClientKey returns a key for the client that sent r: an IPv4 address such as
// "192.0.2.7", or an IPv6 network such as "2001:db8:1:200::/56", since one
// subscriber can use any address in a /56. An IPv4 address written as IPv6
// gives the IPv4 key.
//
// The client is the peer of the connection, unless the peer lies in
// trustedProxies. Then X-Forwarded-For is read from the right, and the client
// is the first address that is not trusted. Whatever lies further left may be
// forged, and is not read. If the header runs out, or has something other than
// an address, the last trusted address stands as the client. Name only proxies
// that append their own peer to that header.
//
// A peer without an IP address, as on a Unix socket, is not trusted, and its
// key is r.RemoteAddr; see [Config.TrustUnixSocket].
// The cost is O(hops × len(trustedProxies)).
func ClientKey(r *http.Request, trustedProxies ...netip.Prefix) string {
	return (&Config{TrustedProxies: trustedProxies}).ClientKey(r)
}

// ClientKey is the function [ClientKey], with the TrustedProxies, TrustUnixSocket
// and IPv6Bits of c.
func (c *Config) ClientKey(r *http.Request) string {
	if len(c.TrustedProxies) == 0 && !c.TrustUnixSocket {
		// An IPv4 peer is its own key. No group of an IPv6 address is this long.
		if host, _, ok := strings.Cut(r.RemoteAddr, ":"); ok && len(host) >= len("0.0.0.0") && '0' <= host[0] && host[0] <= '9' {
			return host
		}
	}
	client, text := parseAddr(r.RemoteAddr)
	if trusts(c.TrustedProxies, client) || c.TrustUnixSocket && !client.IsValid() {
		for hop := range hopsBackward(r.Header["X-Forwarded-For"]) {
			addr, addrText := parseAddr(hop)
			if !addr.IsValid() {
				break
			}
			client, text = addr, addrText
			if !trusts(c.TrustedProxies, client) {
				break
			}
		}
	}
	switch {
	case !client.IsValid():
		return r.RemoteAddr
	case client.Is4() && !strings.Contains(text, ":"):
		return text // netip reads only one way to write an IPv4 address
	}
	if nat64.Contains(client) {
		b := client.As16()
		client = netip.AddrFrom4([4]byte(b[12:]))
	}
	if client.Is4() {
		return client.String()
	}
	return netip.PrefixFrom(client, cmp.Or(c.IPv6Bits, 56)).Masked().String()
}

// parseAddr reads an IP address, with or without a port, and drops its zone. It
// returns the text of the address too. If s has none, the Addr is not valid.
func parseAddr(s string) (netip.Addr, string) {
	if rest, ok := strings.CutPrefix(s, "["); ok {
		if s, _, ok = strings.Cut(rest, "]"); !ok {
			return netip.Addr{}, ""
		}
	} else if i := strings.LastIndexByte(s, ':'); i >= 0 && strings.Contains(s[:i], ".") {
		s = s[:i] // only a port can follow a dotted address, even one inside IPv6
	}
	addr, _ := netip.ParseAddr(s)
	return addr.WithZone("").Unmap(), s
}

func trusts(proxies []netip.Prefix, addr netip.Addr) bool {
	if len(proxies) == 0 || !addr.IsValid() {
		return false
	}
	mapped := netip.AddrFrom16(addr.As16())
	return slices.ContainsFunc(proxies, func(p netip.Prefix) bool {
		return p.Contains(addr) || p.Addr().Is4In6() && p.Contains(mapped)
	})
}

// hopsBackward yields the items of a comma-separated header, last first.
// Several lines of the header count as one list.
func hopsBackward(lines []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, line := range slices.Backward(lines) {
			for line != "" {
				comma := strings.LastIndexByte(line, ',')
				if hop := strings.Trim(line[comma+1:], " \t"); hop != "" && !yield(hop) {
					return
				}
				line = line[:max(comma, 0)]
			}
		}
	}
}
