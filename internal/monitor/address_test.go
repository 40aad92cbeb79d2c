package monitor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnIPv4AddressIsListenedOnAsIPv4Only(t *testing.T) {
	for text, want := range map[string]string{"0.0.0.0:8080": "tcp4", "8080": "tcp4", "[::ffff:0.0.0.0]:80": "tcp4", "[::]:8080": "tcp"} {
		address, err := ParseAddress(text)
		require.NoError(t, err)
		assert.Equal(t, want, network(address), text)
	}
}
