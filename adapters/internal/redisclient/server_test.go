package redisclient

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestClusterReplicas(t *testing.T) {
	const self = "a h:1@2 myself,master - 0 0 1 connected 0-99\nb h:3@4 master - 0 0 2 connected 100-16383\nc h:5@6 slave b 0 0 2 connected\n"
	for _, c := range []struct {
		others   string
		promoted bool
		want     int
	}{
		{"", true, 0},
		{"d h:7@8 slave a 0 0 1 connected\ne h:9@10 slave,fail a 0 0 1 disconnected\n", false, 2},
		{"d h:7@8 master - 0 0 1 connected\n", false, 0}, // a new node
		{"d h:7@8 master - 0 0 1 connected\n", true, 1},
		{"d h:7@8 master,fail - 0 0 1 disconnected\n", false, 1},
	} {
		require.Equal(t, c.want, clusterReplicas(self+c.others, c.promoted), c.others)
	}
}
