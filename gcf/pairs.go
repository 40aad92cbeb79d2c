package gcf

import (
	"image"
	"math"
	"sort"

	"github.com/deconv/deconv/internal/vec"
)

// This file has the steps of a job that take pairs one by one.

// pair takes the next cell outside the core, with one of its neighbours.
func (j *job) pair() {
	c := &j.cells
	for ; j.next < c.grid.Dx()*c.grid.Dy(); j.next, j.neighbour = j.next+1, 0 {
		here := image.Pt(j.next%c.grid.Dx(), j.next/c.grid.Dx())
		own := c.pointsIn(here)
		if len(own) == 0 || here.In(c.core) {
			continue
		}
		if near := c.near(here); j.neighbour < near.Dx()*near.Dy() {
			// A neighbour outside the core has its own turn, to find the pairs that end in it.
			there := near.Min.Add(image.Pt(j.neighbour%near.Dx(), j.neighbour/near.Dx()))
			j.point += j.addPairs(own[j.point:], c.pointsIn(there), there.In(c.core))
			if j.point == len(own) {
				j.neighbour, j.point = j.neighbour+1, 0
			}
			return
		}
	}
	j.startSumming()
}

// addPairs pairs each of own with those of others that are within the lags before
// it and, if both is set, after it. It stops after about one step's work, and returns
// the number of own that it has done.
func (j *job) addPairs(own, others []point, both bool) (done int) {
	lags, scale := int32(len(j.sums)-1), kernelScale(j.bandwidth)
	from, last := int32(j.from-j.first), int32(j.to-j.first-1)
	sums, pairs := j.sums, 0
	others = others[sort.Search(len(others), func(i int) bool { return others[i].at >= own[0].at-lags }):]
	for ; done < len(own) && pairs+done < vec.StepLen; done++ {
		p := own[done]
		for len(others) > 0 && others[0].at < p.at-lags {
			others = others[1:]
		}
		end := p.at - 1
		if both {
			end = p.at + lags
		}
		for _, q := range others {
			if q.at > end {
				break
			}
			pairs++
			if p.at >= from || q.at >= from {
				later := max(p.at, q.at)
				u, v := (p.x-q.x)*scale, (p.y-q.y)*scale
				sums[2*later-p.at-q.at].kernel += float64(j.correlator.weight(int(last-later)) * vec.GaussKernel(u*u+v*v))
			}
		}
	}
	j.spent += float64(pairs)*pairCost + float64(done)*visitCost
	return done
}

// sum takes the direct sum at the next lag that needs it. The transforms' rounding
// is in proportion to the pairs at the fullest lag, and would swamp one that has few.
func (j *job) sum() {
	for ; j.next < len(j.sums); j.next++ {
		lag := j.next
		t, from := &j.sums[lag], j.to-int64(j.laterSamples(lag))
		switch few := t.pairs <= j.fewPairs; {
		case few && !j.cells.allFinite():
			*t = j.extend(tally{}, lag, from, j.to, math.MaxInt64)
		case few || j.direct:
			t.kernel = j.extend(tally{}, lag, from, j.to, -1).kernel
		default:
			continue
		}
		j.spent += float64(j.to-from) * directCost[len(j.history.x)-1]
		j.next++
		return
	}
	j.stage = finished
}
