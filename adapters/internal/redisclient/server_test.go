package redisclient

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHasClusterReplica(t *testing.T) {
	const self = "a h:1@2 myself,master - 0 0 1 connected 0-99\nb h:3@4 master - 0 0 2 connected 100-16383\nc h:5@6 slave b 0 0 2 connected\n"
	for _, c := range []struct {
		others   string
		promoted bool
		want     bool
	}{
		{"", true, false},
		{"e h:9@10 slave,fail a 0 0 1 disconnected\n", false, true},
		{"d h:7@8 master - 0 0 1 connected\n", false, false}, // a new node
		{"d h:7@8 master - 0 0 1 connected\n", true, true},
		{"d h:7@8 master,fail - 0 0 1 disconnected\n", false, true},
	} {
		require.Equal(t, c.want, hasClusterReplica(self+c.others, c.promoted), c.others)
	}
}
