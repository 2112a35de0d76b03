package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func TestNewReader(t *testing.T) {
	for saved, want := range map[string]string{
		"":                       "",
		"a":                      "a",
		"я\r\n":                  "я\r\n",
		"\ufeffя\n":              "я\n",
		"\xff\xfe\x4f\x04\n\x00": "я\n",
		"\xfe\xff\x04\x4f\x00\n": "я\n",
		"caf\xe9":                "caf\xe9",
		"\ufeffcaf\xe9":          "caf\xe9",
	} {
		got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(saved))))
		require.NoError(t, err)
		require.Equal(t, want, string(got), "%q", saved)
	}
}
