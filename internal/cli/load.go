package cli

import (
	"sync"
	"time"
)

// loadSpan is the least time over which the load is taken: many blocks, and
// short enough to see a change.
const loadSpan = 500 * time.Millisecond

// A loadMeter finds the share of the time that is spent on the samples, and not
// in waiting for them. It is safe for concurrent use.
type loadMeter struct {
	mu      sync.Mutex
	working time.Time     // since when; zero while it waits
	from    time.Time     // the start of the present span
	worked  time.Duration // in that, before working
	last    float64       // the share in the span before
	spans   int
}

// work marks the end of a wait.
func (m *loadMeter) work(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.working = now
	if m.from.IsZero() {
		m.from = now
	}
}

// wait marks the start of one.
func (m *loadMeter) wait(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.settle(now)
	m.working = time.Time{}
}

func (m *loadMeter) settle(now time.Time) {
	if !m.working.IsZero() && now.After(m.working) {
		m.worked, m.working = m.worked+now.Sub(m.working), now
	}
}

// share returns the load, from 0 to 1, since the call that ended the last span.
func (m *loadMeter) share(now time.Time) float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.settle(now)
	span := now.Sub(m.from)
	if m.from.IsZero() || span <= 0 || span < loadSpan && m.spans > 0 {
		return m.last
	}
	m.last = min(m.worked.Seconds()/span.Seconds(), 1)
	m.from, m.worked, m.spans = now, 0, m.spans+1
	return m.last
}

// every calls f at each period, on a goroutine of its own, until stop is called.
// stop waits for a call that is under way, and may be called again.
func every(period time.Duration, f func(now time.Time)) (stop func()) {
	ticker, stopped := time.NewTicker(period), make(chan struct{})
	var calls sync.WaitGroup
	calls.Go(func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				f(time.Now())
			case <-stopped:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		calls.Wait()
	})
}
