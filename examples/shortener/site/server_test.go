package site

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sysalgo/sysalgo/shortener"
)

func TestOwnAddresses(t *testing.T) {
	require.Equal(t, []string{"[fe80::1]:80"}, ownAddresses(&net.TCPAddr{IP: net.ParseIP("fe80::1"), Zone: "eth0", Port: 80}))
	all := ownAddresses(&net.TCPAddr{IP: net.IPv6unspecified, Port: 8080})
	require.Contains(t, all, "127.0.0.1:8080")
	_, err := shortener.New(shortener.NewMemoryStore(), shortener.Config{BaseURL: "https://sho.rt", BlockedHosts: all})
	require.NoError(t, err)
}
