package file

import "time"

// A Segment is a stretch of a recording that was sampled without a break and at
// one tuning, which SigMF calls a capture. It lasts until the next.
type Segment struct {
	Start     int64     // its first frame, counted in the recording from 0
	Lost      int64     // frames missing just before it
	Frequency float64   // to which the receiver was tuned, in hertz; 0 if unknown
	Time      time.Time // of its first frame; zero if unknown
}

// pausesBefore reports whether next starts later than the frames of s account for,
// by more than the errors of a host's clock and of times printed to the second.
func (s Segment) pausesBefore(next Segment, rate float64) bool {
	const drift, jitter = 1e-3, 0.05 // a fraction; seconds
	if rate == 0 || s.Time.IsZero() || next.Time.IsZero() {
		return false
	}
	slack := jitter
	if s.Time.Nanosecond() == 0 && next.Time.Nanosecond() == 0 {
		slack = 1
	}
	return next.Time.Sub(s.Time).Seconds() > float64(next.Start-s.Start)/rate*(1+drift)+slack
}
