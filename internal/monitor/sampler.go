//go:build !nohttp

package monitor

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deconv/deconv/internal/report"
)

const (
	// readingAge is the oldest that /status and /metrics may be.
	readingAge = 50 * time.Millisecond
	// viewAge is a little under the period at which the page asks.
	viewAge = 200 * time.Millisecond
)

// A sampler stands between a subject and the clients, who share what it took last.
type sampler struct {
	Subject
	run    string     // names this run of the program
	asking sync.Mutex // held while the subject is called

	reading      snapshot[Reading]
	view, filter snapshot[[]byte]
	history      history
	charter      report.Charter

	lastAsked atomic.Pointer[time.Time] // when a page last asked; nil if none has
}

func newSampler(subject Subject) *sampler {
	s := &sampler{Subject: subject, run: rand.Text()}
	s.reading = snapshot[Reading]{age: readingAge, take: func() Reading { return ask(s, s.Read) }}
	s.view = snapshot[[]byte]{age: viewAge, take: s.takeView}
	s.filter = snapshot[[]byte]{age: readingAge, take: func() []byte { return ask(s, s.takeFilter) }}
	return s
}

func ask[T any](s *sampler, question func() T) T {
	s.asking.Lock()
	defer s.asking.Unlock()
	return question()
}

// A snapshot is a value that is taken again when it is asked for and too old.
type snapshot[T any] struct {
	age  time.Duration
	take func() T

	mu    sync.Mutex
	value T
	taken time.Time
}

func (s *snapshot[T]) get() T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.taken) >= s.age {
		s.value = s.take()
		s.taken = time.Now()
	}
	return s.value
}

func (s *sampler) takeFilter() []byte {
	var saved bytes.Buffer
	if s.SaveFilter(&saved) != nil {
		return nil
	}
	return saved.Bytes()
}

// A view is all that the page shows. page/main.js declares the same type.
type view struct {
	Run      string         `json:"run"` // differs after a restart
	Command  string         `json:"command"`
	Input    string         `json:"input"`
	Channel  string         `json:"channel"`
	Headline string         `json:"headline"`
	Tone     Tone           `json:"tone"`
	Verdict  string         `json:"verdict"`
	Notes    []string       `json:"notes"`
	Facts    []fact         `json:"facts"`
	Charts   []report.Chart `json:"charts"`
	Trends   []report.Chart `json:"trends"`
	Ended    bool           `json:"ended"`
	// HasFilter says that the command makes one. Filter is the file of the present one, or "".
	HasFilter bool   `json:"hasFilter"`
	Filter    string `json:"filter"`
}

type fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	Large bool   `json:"large"`
}

func (s *sampler) takeView() []byte {
	r := s.reading.get()
	v := view{
		Run: s.run, Command: s.Command, Input: s.Input, Channel: s.Channel, HasFilter: s.SaveFilter != nil,
		Headline: r.Headline, Tone: r.Tone, Verdict: r.Verdict, Notes: append([]string{}, r.Notes...), Facts: []fact{},
	}
	for _, g := range r.Gauges {
		if g.Label != "" {
			v.Facts = append(v.Facts, fact{g.Label, g.Text, g.Large})
		}
	}
	v.Ended = r.Ended
	if v.HasFilter {
		v.Filter = string(s.filter.get())
	}
	var figures []report.Figure
	if s.Figures != nil {
		figures = ask(s, s.Figures)
	}
	charts := s.charter.Charts(append(figures, s.history.figures()...)...)
	v.Charts, v.Trends = charts[:len(figures)], charts[len(figures):]
	body, _ := json.Marshal(v) // It holds only text and integers.
	return body
}

// keepHistory records the gauges until done is closed or the input has ended, whether or not a page is open.
func (s *sampler) keepHistory(done <-chan struct{}) {
	ticker := time.NewTicker(historyStep)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			r := s.reading.get()
			s.history.add(r.Gauges)
			if r.Ended {
				return
			}
		case <-done:
			return
		}
	}
}
