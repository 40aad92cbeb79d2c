package burst_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

var _ stream.GapSink = (*burst.Scanner)(nil)

var sharedBand = sync.OnceValue(func() []float32 { return vec.Floats(synth.SharedBand(1)) })

func names(found []burst.Burst) (all []string) {
	for _, b := range found {
		all = append(all, b.Name())
	}
	return all
}

// collecting returns a scanner of I/Q that appends what it finds to a list.
func collecting(t *testing.T, config burst.Config) (*burst.Scanner, *[]burst.Burst) {
	t.Helper()
	var found []burst.Burst
	config.Complex = true
	s, err := burst.NewScanner(config, func(b burst.Burst) error {
		found = append(found, b.Clone())
		return nil
	})
	require.NoError(t, err)
	return s, &found
}

func TestHowTheInputIsCutChangesNothing(t *testing.T) {
	check.Long(t)
	whole, err := burst.Scan(sharedBand(), burst.Config{Complex: true})
	require.NoError(t, err)
	require.ElementsMatch(t, append([]string{"none"}, modulations...), names(whole))
	for _, samples := range []int{1, 1000, 1024, 70_001} {
		s, found := collecting(t, burst.Config{})
		for part := range slices.Chunk(sharedBand(), 2*samples) {
			require.NoError(t, s.Write(part))
		}
		require.NoError(t, s.Flush())
		assert.Equal(t, whole, *found, samples)
	}
}

func TestScanningAllocatesNothing(t *testing.T) {
	check.Long(t)
	r := newRand(20)
	long := send(r, "QPSK", randomLabels(r, "QPSK", 20_000), 8, 0.2, 8) // too weak to lock, so it is surveyed
	band, more := sharedBand(), vec.Floats(capture(r, []sent{long}, 200_000))
	s, err := burst.NewScanner(burst.Config{Complex: true, MaxLen: burst.MinMaxLen}, func(burst.Burst) error { return nil })
	require.NoError(t, err)
	assert.Zero(t, check.Allocations(func() {
		err = errors.Join(s.Write(band), s.Write(more), s.Flush())
	}))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, s.Stats().Locked, int64(len(modulations)))
}

func TestABurstIsReportedSoonAfterItEnds(t *testing.T) {
	check.Long(t)
	r := newRand(21)
	packets := somePackets(r, 10)
	x := append(synth.Noise(r, 70_000), inTurn(r, packets, 10_000)...)
	var s *burst.Scanner
	s, err := burst.NewScanner(burst.Config{Complex: true}, func(b burst.Burst) error {
		assert.Less(t, s.Stats().Samples-b.End, int64(20_000), b.Name())
		return nil
	})
	require.NoError(t, err)
	for part := range slices.Chunk(vec.Floats(x), 512) {
		require.NoError(t, s.Write(part))
	}
	assert.Equal(t, int64(len(packets)), s.Stats().Locked)
}

func TestAFloodLongerThanTheHistoryIsReadWhole(t *testing.T) {
	check.Long(t)
	r := newRand(22)
	var packets []sent
	for i := range 150 {
		name := modulations[i%len(modulations)]
		packets = append(packets, send(r, name, randomLabels(r, name, 150), between(r, 10, 14), between(r, 0.09, 0.11), cleanSNR[name]+12))
	}
	x := inTurn(r, packets, 800) // which is less than a row of the spectrogram
	require.Greater(t, len(x), 3*burst.MinMaxLen)
	found, err := burst.Scan(vec.Floats(x), burst.Config{Complex: true, MaxLen: burst.MinMaxLen})
	require.NoError(t, err)
	assert.Equal(t, tally{exact: len(packets)}, compare(packets, found))
}

func TestAGapKeepsTheTimesAndDropsTheBurstThatItCuts(t *testing.T) {
	const from, to = 135_000, 138_001 // inside the 4-FSK
	whole, err := burst.Scan(sharedBand(), burst.Config{Complex: true})
	require.NoError(t, err)
	s, found := collecting(t, burst.Config{})
	require.NoError(t, s.Write(sharedBand()[:2*from]))
	s.Gap(to - from)
	require.NoError(t, s.Write(sharedBand()[2*to:]))
	require.NoError(t, s.Flush())

	assert.NotContains(t, names(*found), "4-FSK")
	assert.Len(t, *found, len(whole)-1)
	assert.Equal(t, int64(2), s.Stats().Dropped, "a part on each side")
	last := (*found)[len(*found)-1]
	assert.InDelta(t, whole[len(whole)-1].Start, last.Start, 2)
	assert.Equal(t, whole[len(whole)-1].Name(), last.Name())
}

func TestAScannerThatIsBehindDropsBurstsAndCountsThem(t *testing.T) {
	r := newRand(23)
	packets := somePackets(r, 10)
	s, found := collecting(t, burst.Config{Behind: func() bool { return true }})
	require.NoError(t, s.Write(vec.Floats(inTurn(r, packets, 10_000))))
	require.NoError(t, s.Flush())
	assert.Empty(t, *found)
	assert.Equal(t, int64(len(packets)), s.Stats().Dropped)
}

func TestTheCallersErrorEndsTheScan(t *testing.T) {
	enough, calls := errors.New("enough"), 0
	s, err := burst.NewScanner(burst.Config{Complex: true}, func(burst.Burst) error {
		calls++
		return enough
	})
	require.NoError(t, err)
	require.ErrorIs(t, s.Write(sharedBand()), enough)
	require.ErrorIs(t, s.Flush(), enough)
	assert.Equal(t, 1, calls)
}

func TestRealRemoteControlsAndSensorsAreRead(t *testing.T) {
	check.Long(t)
	for _, c := range []struct {
		file, name, start  string // each packet starts with those digits
		packets, fragments int
	}{
		{"cc1101.complex", "2-FSK", "aaaaaaaa9a7d9a7d", 1, 0},
		{"homematic.complex32s", "2-FSK", "aaaaaaaae9cae9ca", 2, 0},
		{"two_participants.complex16s", "2-FSK", "aaaaaaaa67686768", 18, 0},
		{"enocean.complex", "OOK", "aad3d5", 3, 0},
		{"ook_overshoot.complex16s", "OOK", "88ee8e8eee8e8eee88ee8888", 4, 1}, // The button is let go in the fifth word.
	} {
		t.Run(c.file, func(t *testing.T) {
			r, err := file.Open(check.SharedData(t, "packets/"+c.file), file.ReaderConfig{})
			require.NoError(t, err)
			defer func() { assert.NoError(t, r.Close()) }()
			s, found := collecting(t, burst.Config{})
			_, err = stream.Copy(t.Context(), s, r)
			require.NoError(t, errors.Join(err, s.Flush()))
			read := slices.DeleteFunc(slices.Clone(*found), func(b burst.Burst) bool {
				return b.Name() != c.name || !strings.HasPrefix(b.Hex(), c.start)
			})
			assert.Len(t, read, c.packets)
			assert.Equal(t, int64(c.packets), s.Stats().Locked)
			assert.Len(t, *found, c.packets+c.fragments)
		})
	}
}

// FuzzScanner looks for an input of bytes, as from an RTL-SDR, that panics or gives a figure that is not finite.
func FuzzScanner(f *testing.F) {
	f.Add([]byte("\x00\xff\xff\x00\x80\x80\x80\x7f\xff\xff\xff\xff"), uint8(200), uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, hold, repeats uint8) {
		var values []float32
		for i := range min(len(data), 400) * (1 + int(repeats%4)) {
			values = append(values, slices.Repeat([]float32{float32(data[i%len(data)]) - 128}, 2+int(hold&^1))...)
		}
		found, err := burst.Scan(values, burst.Config{Complex: hold%2 == 0, MaxLen: burst.MinMaxLen})
		require.NoError(t, err)
		for _, b := range found {
			sum := b.Center + b.Width + b.SNR + b.SymbolRate + b.EstimatedBER
			require.Zero(t, sum*0, "%+v", b)
			require.True(t, b.Start >= 0 && b.Start <= b.End && b.End <= int64(len(values)), "%+v", b)
		}
	})
}
