package survey

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// The survey of an input is a list of tasks: one for each band of the spectrum, and a last
// for baseband. A task depends on no other, so two cores can share them.

// nextTask begins the next task, if there is one.
func (s *Survey) nextTask() {
	if s.task < len(s.bands.list) {
		s.then((*Survey).nextTask)
		s.beginTask(s.task + 1)
	}
}

// beginTask lays out the search for each kind that is wanted.
func (s *Survey) beginTask(task int) {
	r := s.request
	s.task, s.room = task, readingsATask
	if task == len(s.bands.list) {
		if r.wantsBaseband() {
			s.then((*Survey).examineBaseband)
		}
		return
	}
	s.band = s.bands.list[task]
	if r.wants(OOK) {
		s.then((*Survey).examineOOK)
	}
	if r.wants(FM) {
		s.then((*Survey).examineFM)
	}
	if r.wantsKeyed() {
		s.then((*Survey).extractKeyed)
	}
	if r.AnyKind || !r.wantsKeyed() {
		s.then((*Survey).extractLinear, (*Survey).examineLinear)
	}
}

// Share has a partner take some of the tasks on another core, from now on. The partner must
// have been made with the same arguments. The findings stay the same, but one step then does
// all the tasks and allocates, so this is for recordings.
func (s *Survey) Share(partner *Survey) { s.partner = partner }

// shareTasks does every task, with the partner's help.
func (s *Survey) shareTasks() {
	p := s.partner
	p.request, p.input, p.x, p.readings = s.request, s.input, s.x, p.readings[:0]
	p.spectrum, p.bands = s.spectrum, s.bands // which tasks only read
	var taken atomic.Int32
	var running sync.WaitGroup
	running.Go(func() { p.takeTasks(&taken) })
	s.takeTasks(&taken)
	running.Wait()
	s.readings = append(s.readings, p.readings...)
	slices.SortStableFunc(s.readings, func(a, b Finding) int { return cmp.Compare(a.task, b.task) })
}

// takeTasks does tasks until none is left. It starts from the last, which takes longest.
func (s *Survey) takeTasks(taken *atomic.Int32) {
	waiting := len(s.pending)
	for {
		task := len(s.bands.list) + 1 - int(taken.Add(1))
		if task < 0 {
			return
		}
		for s.beginTask(task); len(s.pending) > waiting; {
			s.step()
		}
	}
}
