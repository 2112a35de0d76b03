package bitmap

import (
	"bytes"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

// A lookup takes a few nanoseconds, so each call on its way would show.
func TestHotCallsInline(t *testing.T) {
	if testing.Short() || runtime.GOARCH != "amd64" {
		t.Skip("it runs the compiler, whose costs are counted for amd64")
	}
	report, err := exec.Command("go", "build", "-gcflags=-m", ".").CombinedOutput()
	require.NoError(t, err, "%s", report)
	for _, name := range []string{
		"btree.InPlace", "btree.(*Pages).LikelyLeaf", "btree.BlockLen", "page.BaseOf", "page.(*Page).Spans",
		"page.(*Cursor).Ready", "page.(*Cursor).ReadyBit", "page.(*Page).Bit", "page.(*Page).Unchecked", "sorted.One", "sorted.Op.Keeps", "maskOf", "(*Bitmap).scan", "(*Bitmap).From",
	} {
		require.True(t, bytes.Contains(report, []byte("inlining call to "+name+"\n")), name)
	}
}
