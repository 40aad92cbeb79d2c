package file

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deconv/deconv/internal/check"
	"github.com/deconv/deconv/stream"
)

// A timeline is a sink that puts each value of one channel at its place in time.
type timeline struct {
	at     int64
	places []int64
	values []float32
}

func (l *timeline) Gap(lost int64) { l.at += lost }

func (l *timeline) Write(src []float32) error {
	for _, x := range src {
		l.places, l.values, l.at = append(l.places, l.at), append(l.values, x), l.at+1
	}
	return nil
}

func timelineOf(t *testing.T, r *Reader) *timeline {
	t.Helper()
	var l timeline
	_, err := stream.Copy(t.Context(), &l, r)
	require.NoError(t, err)
	require.NoError(t, r.Close())
	return &l
}

// logOf returns a table with a row for each place, whose time is printed by a function.
func logOf(places []int64, stamp func(place float64) string) string {
	return "time,v\n" + lines(len(places), func(i int) string { return fmt.Sprintf("%s,%d", stamp(float64(places[i])), places[i]%1000) })
}

// placesOf returns those of the first n that are kept.
func placesOf(n int64, keep func(place int64) bool) (places []int64) {
	for place := range n {
		if place == 0 || keep(place) {
			places = append(places, place)
		}
	}
	return places
}

func printed(format string, start, rate float64) func(float64) string {
	return func(place float64) string { return fmt.Sprintf(format, start+place/rate) }
}

func TestTimesPutEachRowInItsPlace(t *testing.T) {
	check.Long(t)
	random := rand.New(rand.NewPCG(1, 1))
	all := placesOf(6000, func(int64) bool { return true })
	dropped := placesOf(6000, func(int64) bool { return random.Float64() > 0.2 })
	paused := placesOf(9000, func(p int64) bool { return p/300 != 1 && p/1000 != 4 })
	dated := func(place float64) string {
		return time.Date(2023, 12, 31, 23, 59, 0, 0, time.UTC).Add(time.Duration(place) * 20 * time.Millisecond).Format("2006-01-02 15:04:05.000")
	}
	for name, c := range map[string]struct {
		places []int64
		stamp  func(float64) string
		rate   float64
	}{
		"dropped rows":               {dropped, printed("%.9f", 0, 1000), 1000},
		"dropped rows, few digits":   {dropped, printed("%.3f", -1, 1000), 1000},
		"dropped rows, rounded":      {dropped, printed("%.6f", 0, 44100), 44100},
		"dropped rows with dates":    {dropped, dated, 50},
		"one dropped row":            {slices.Delete(slices.Clone(all), 500, 501), printed("%.3f", 0, 1000), 1000},
		"every tenth row dropped":    {placesOf(6000, func(p int64) bool { return p%10 != 5 }), printed("%.6f", 0, 1000), 1000},
		"pauses":                     {paused, printed("%.4f", 1.7e9, 200), 200},
		"rounded to nearly a step":   {all, printed("%.5f", 0, 96000), 96000},
		"rounded to under half":      {all, printed("%.5f", 0, 44100), 44100},
		"six digits":                 {all, printed("%.6g", -0.0123, 4e7), 4e7},
		"six digits, rounded down":   {all, printed("%.6g", -0.01123456, 4e7), 4e7},
		"six digits, rounded up":     {all, printed("%.6g", -0.01123454, 4e7), 4e7},
		"digits that run out":        {all, printed("%.5g", 0.9, 30000), 30000},
		"whole seconds":              {all, func(p float64) string { return fmt.Sprint(math.Floor(p / 25)) }, 25},
		"single precision":           {all, func(p float64) string { return fmt.Sprintf("%.9f", float32(100+p/50000)) }, 50000},
		"jitter":                     {all, func(p float64) string { return fmt.Sprintf("%.6f", (p+0.8*random.Float64())/100) }, 100},
		"a spreadsheet's seconds":    {all, printed("%.9f", 45292, secondsInDay), 1},
		"a spreadsheet's quarters":   {all[:200], printed("%.5f", 45292, 96), 1.0 / 900},
		"seconds that could be days": {all, printed("%.3f", 45292, 1000), 1000},
	} {
		for _, newestFirst := range []bool{false, true} {
			t.Run(fmt.Sprint(name, newestFirst), func(t *testing.T) {
				rows := slices.Clone(c.places)
				if newestFirst {
					slices.Reverse(rows)
				}
				r, err := NewReader(strings.NewReader(logOf(rows, c.stamp)), ReaderConfig{})
				require.NoError(t, err)
				assert.InEpsilon(t, c.rate, r.Format().Rate, 1e-12)
				got := timelineOf(t, r)
				require.Len(t, got.places, len(c.places))
				for i, place := range c.places {
					if want, row := [2]int64{place, place % 1000}, [2]int64{got.places[i], int64(got.values[i])}; row != want {
						require.Equal(t, want, row, "row %d", i)
					}
				}
			})
		}
	}
}

func TestUnevenTimesAreRefused(t *testing.T) {
	check.Long(t)
	random := rand.New(rand.NewPCG(2, 2))
	stepping := func(step func(row int) float64, value func(row int) int) string {
		var now float64
		return "time,v\n" + lines(3000, func(i int) string {
			now += step(i)
			return fmt.Sprintf("%.7f,%d", now/1000, value(i))
		})
	}
	from := func(row int, step float64) func(int) float64 {
		return func(i int) float64 { return map[bool]float64{false: 1, true: step}[i >= row] }
	}
	count := func(i int) int { return i % 100 }
	for name, text := range map[string]string{
		"a halved rate":         stepping(from(2000, 2), count),
		"a doubled rate":        stepping(from(2000, 0.5), count),
		"a rate 10 % lower":     stepping(from(2000, 1.1), count),
		"an early change":       stepping(from(500, 1.2), count),
		"random arrivals":       stepping(func(int) float64 { return random.ExpFloat64() }, count),
		"a wandering clock":     stepping(func(int) float64 { return 0.5 + random.Float64() }, count),
		"a restart":             stepping(func(i int) float64 { return map[bool]float64{false: 1, true: -1500}[i == 1500] }, count),
		"no order":              "time,v\n" + lines(100, func(i int) string { return fmt.Sprintf("%d,%d", random.IntN(1000), i%7) }),
		"changes of one bit":    stepping(func(int) float64 { return 1 + math.Floor(random.ExpFloat64()/math.Ln2) }, func(i int) int { return i % 2 }),
		"changes of Manchester": stepping(func(int) float64 { return 1 + math.Floor(random.Float64()+0.25) }, func(i int) int { return i % 2 }),
	} {
		require.ErrorContains(t, readText(text).err, "--time-column", name)
		for _, cfg := range []ReaderConfig{{Rate: 1000}, {AnyTimes: true}} {
			got := drain(NewReader(strings.NewReader(text), cfg))
			require.NoError(t, got.err, name)
			assert.Len(t, got.values, strings.Count(text, "\n")-1, name)
			assert.Contains(t, got.warnings, "not even", name)
		}
	}
}

func TestALoggerThatSleepsBetweenRowsIsEven(t *testing.T) {
	random, now := rand.New(rand.NewPCG(3, 3)), 1.7e9
	r, err := NewReader(strings.NewReader("time,v\n"+lines(20000, func(i int) string {
		now += 0.0101 + 0.0003*random.ExpFloat64()
		return fmt.Sprintf("%.6f,%d", now, i%7)
	})), ReaderConfig{})
	require.NoError(t, err)
	assert.InEpsilon(t, 1/0.0104, r.Format().Rate, 0.005)
	assert.EqualValues(t, 20000, timelineOf(t, r).at)
}

func TestATableKeepsItsTimesThroughACopy(t *testing.T) {
	for _, text := range []string{
		"time,v\n-0.002,1\n-0.001,2\n0,3\n0.001,4\n0.004,5\n0.005,6\n",
		"time,I,Q\n0,1,5\n0.5,-2,3\n",
		"time,v\n1700000000.25,1\n1700000000.5,2\n1700000000.75,3\n",
	} {
		r, err := NewReader(strings.NewReader(text), ReaderConfig{})
		require.NoError(t, err)
		var copied strings.Builder
		w, err := NewWriter(&copied, r.Format(), WriterConfig{Type: "csv", Names: r.Names(), Start: r.Start()})
		require.NoError(t, err)
		_, err = stream.Copy(t.Context(), w, r)
		require.NoError(t, err)
		assert.Equal(t, text, copied.String())
	}
}
