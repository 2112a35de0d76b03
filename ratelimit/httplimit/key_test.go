package httplimit

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

var proxies = []netip.Prefix{
	netip.MustParsePrefix("10.0.0.0/8"),
	netip.MustParsePrefix("fd00::/8"),
	netip.MustParsePrefix("::ffff:172.16.0.0/108"),
}

func from(peer string, forwarded ...string) *http.Request {
	return &http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": forwarded}}
}

func TestClientKeyOfPeer(t *testing.T) {
	for peer, want := range map[string]string{
		"1.2.3.4:5":                 "1.2.3.4",
		"1.2.3.4":                   "1.2.3.4",
		"[::ffff:1.2.3.4]:6":        "1.2.3.4",
		"::ffff:1.2.3.4":            "1.2.3.4",
		"[64:ff9b::102:304]:7":      "1.2.3.4",
		"[2001:db8:1:2::1]:8":       "2001:db8:1::/56",
		"[2001:DB8:1:2:a:b:c:d]:80": "2001:db8:1::/56",
		"[2001:db8:1:3ff::1]":       "2001:db8:1:300::/56",
		"[fe80::1%eth0]:9":          "fe80::/56",
		"10.0.0.1:1":                "10.0.0.1",
		"2001:db8:1:2::1":           "2001:db8:1::/56",
		"/run/proxy:1.sock":         "/run/proxy:1.sock",
		"@":                         "@",
		"":                          "",
	} {
		require.Equal(t, want, ClientKey(from(peer, "9.9.9.9")), "the header is forged, as no proxy is trusted")
	}
}

func TestClientKeyBehindProxies(t *testing.T) {
	for _, c := range []struct {
		r    *http.Request
		want string
	}{
		{from("1.2.3.4:1", "9.9.9.9"), "1.2.3.4"},
		{from("@", "9.9.9.9"), "@"},
		{from("10.0.0.1:1"), "10.0.0.1"},
		{from("10.0.0.1:1", "1.2.3.4"), "1.2.3.4"},
		{from("10.0.0.1:1", "9.9.9.9, 10.0.0.9, 1.2.3.4, 10.0.0.2"), "1.2.3.4"},
		{from("10.0.0.1:1", "9.9.9.9", "1.2.3.4", "10.0.0.2"), "1.2.3.4"},
		{from("10.0.0.1:1", "junk,1.2.3.4:5678,\t, ", ""), "1.2.3.4"},
		{from("10.0.0.1:1", "9.9.9.9, unknown, 10.0.0.2"), "10.0.0.2"},
		{from("10.0.0.1:1", "9.9.9.9, [::1"), "10.0.0.1"},
		{from("10.0.0.1:1", "10.0.0.3, 10.0.0.2"), "10.0.0.3"},
		{from("[::ffff:10.0.0.1]:1", "::ffff:1.2.3.4"), "1.2.3.4"},
		{from("10.0.0.1:1", "::ffff:192.0.2.7:5000"), "192.0.2.7"},
		{from("10.0.0.1:1", "64:ff9b::192.0.2.7:5000"), "192.0.2.7"},
		{from("10.0.0.1:1", "2001:db8::1:5000"), "2001:db8::/56"},
		{from("10.0.0.1:1", "192.0.02.7"), "10.0.0.1"},
		{from("172.16.0.1:1", "1.2.3.4"), "1.2.3.4"},
		{from("[fd00::1%eth0]:1", "[2001:db8::7]:443"), "2001:db8::/56"},
	} {
		require.Equal(t, c.want, ClientKey(c.r, proxies...), "%s %v", c.r.RemoteAddr, c.r.Header)
	}
	everyIPv6 := netip.MustParsePrefix("::/0")
	require.Equal(t, "1.2.3.4", ClientKey(from("1.2.3.4:1", "9.9.9.9"), everyIPv6))
}

// FuzzClientKey checks that nothing a client writes can change its key, and
// that a key is never text from the header.
func FuzzClientKey(f *testing.F) {
	for _, seed := range []string{"", "9.9.9.9", "[", "10.0.0.1,", "::1%a,b", `"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, forged string) {
		require.Equal(t, "1.2.3.4", ClientKey(from("1.2.3.4:1", forged), proxies...))
		require.Equal(t, "1.2.3.4", ClientKey(from("10.0.0.1:1", forged+", 1.2.3.4"), proxies...))
		require.Equal(t, "1.2.3.4", ClientKey(from("10.0.0.1:1", forged, "1.2.3.4"), proxies...))

		key := ClientKey(from("10.0.0.1:1", forged), proxies...)
		if addr, err := netip.ParseAddr(key); err != nil || !addr.Is4() {
			require.Equal(t, 56, netip.MustParsePrefix(key).Bits())
		} else {
			require.Equal(t, addr.String(), key)
		}
	})
}
