package bloom

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNewFailsWhenTheSystemRefusesMemory(t *testing.T) {
	var info syscall.Sysinfo_t
	require.NoError(t, syscall.Sysinfo(&info))
	policy, _ := os.ReadFile("/proc/sys/vm/overcommit_memory")
	if string(policy) != "0\n" || float64(info.Totalram+info.Totalswap)*float64(info.Unit) > 200e9 {
		t.Skip("this system may grant 250 GB")
	}
	_, err := New(200e9, 0.01) // within MaxBytes
	require.ErrorContains(t, err, "bloom: 200000000000 keys at error rate 0.01: ")
}
