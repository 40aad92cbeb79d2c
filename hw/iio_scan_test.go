package hw

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScanLayout(t *testing.T) {
	for _, c := range []struct {
		types []string
		at    []int
		size  int
	}{
		{[]string{"le:s16/16>>0", "le:s64/64>>0"}, []int{0, 8}, 16},
		{[]string{"le:u16/16", "be:u32/32>>0"}, []int{0, 4}, 8},
		{[]string{"be:s24/32>>8", "le:u8/8>>0"}, []int{0, 4}, 8},
		{[]string{"le:u8/8>>0", "le:s16/16X4>>0", "le:u12/16>>0"}, []int{0, 8, 16}, 24},
	} {
		var elements []*element
		for i, text := range c.types {
			e, err := parseElement(text)
			require.NoError(t, err)
			e.index = 3 * i
			elements = append([]*element{&e}, elements...) // out of order
		}
		assert.Equal(t, c.size, layOut(elements))
		for _, e := range elements {
			assert.Equal(t, c.at[e.index/3], e.at)
		}
	}
}

func FuzzParseElement(f *testing.F) {
	for _, text := range []string{"le:s12/16>>4", "be:u64/64", "le:s16/16X4>>0", "le:s17/16>>0", "le:u0/8", ""} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := parseElement(text)
		if err != nil {
			return
		}
		scan := make([]byte, layOut([]*element{&e}))
		require.Zero(t, e.value(scan))
		for i := range scan {
			scan[i] = 0xFF
		}
		if e.signed {
			require.EqualValues(t, -1, e.value(scan))
		} else {
			require.True(t, e.clipped(e.value(scan)))
		}
	})
}
