package hw

import (
	"math"
	"time"
)

// A scan's timestamp is taken when the kernel gets round to it, and a trigger need
// not keep time at all. So a long interval is a loss only if the stamps have been
// regular, and those after it do not make the time up.
const (
	regularInterval = 0.4  // of a period, by which a regular interval may be off
	regularShare    = 0.75 // of the recent intervals; a Poisson trigger gives 0.3
	recentIntervals = 16   // over which that share is averaged
	leastIntervals  = 4    // that make a share, or show that a backlog has cleared
)

// A stampJudge tells lost scans from late ones.
type stampJudge struct {
	intervals int     // judged so far, up to recentIntervals
	share     float64 // of those that were regular
}

func (j *stampJudge) add(interval, period time.Duration) {
	regular := 0.0
	if math.Abs(float64(interval-period)) < regularInterval*float64(period) {
		regular = 1
	}
	j.intervals = min(j.intervals+1, recentIntervals)
	j.share += (regular - j.share) / float64(j.intervals)
}

func (j *stampJudge) regular() bool { return j.intervals >= leastIntervals && j.share > regularShare }

// missedScans returns how many scans are missing between one stamped at last and
// the n that follow, and whether still later ones could lower that.
func missedScans(last, period time.Duration, n int, stamp func(i int) time.Duration) (missed int64, pending bool) {
	least, steady := time.Duration(math.MaxInt64), 0
	for i := 0; i < n && steady < leastIntervals && least >= period/2; i++ {
		delay := stamp(i) - last - time.Duration(i+1)*period
		steady++
		if delay < least-period/recentIntervals {
			steady = 0
		}
		least = min(least, delay)
	}
	missed = max(int64((least+period/2)/period), 0)
	return missed, missed > 0 && steady < leastIntervals
}
