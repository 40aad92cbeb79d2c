package stream

import (
	"github.com/deconv/deconv/internal/fault"
)

// A Pick is one channel of a source, or the difference of two, as across the
// legs of a differential pair. Channels count from 0.
type Pick struct {
	Channel    int
	Difference bool
	Minus      int // the channel subtracted, if Difference is set
}

// Select returns a source whose frames hold the picks of src, in their order.
// Each of its reads is one read of src, and allocates nothing. It has the gaps of src.
func Select(src Source, picks ...Pick) (Source, error) {
	from := src.Format()
	if len(picks) == 0 {
		return nil, fault.New("stream", "no channel is selected")
	}
	s := &selection{src: src, format: from}
	whole := len(picks) == from.Channels // every channel, in order
	s.format.Channels = len(picks)
	width := 1
	if from.Complex {
		width = 2
	}
	for i, p := range picks {
		if !p.Difference {
			p.Minus = p.Channel
		}
		if min(p.Channel, p.Minus) < 0 || max(p.Channel, p.Minus) >= from.Channels {
			return nil, fault.New("stream", "cannot select %+v from %d channels", picks[i], from.Channels)
		}
		whole = whole && p.Channel == i && !p.Difference
		for k := range width {
			s.values = append(s.values, Pick{Channel: width*p.Channel + k, Difference: p.Difference, Minus: width*p.Minus + k})
		}
	}
	if whole {
		return src, nil
	}
	s.block = make([]float32, max(BlockLen, from.FrameLen()))
	return s, nil
}

type selection struct {
	src    Source
	format Format
	values []Pick // by offset in the source's frame, for each value delivered
	block  []float32
}

func (s *selection) Format() Format { return s.format }

func (s *selection) Gap() int64 { return GapOf(s.src) }

func (s *selection) Read(dst []float32) (int, error) {
	from, to := s.src.Format().FrameLen(), len(s.values)
	n, err := s.src.Read(s.block[:from*min(len(dst)/to, len(s.block)/from)])
	frames := n / from
	for k, v := range s.values {
		if v.Difference {
			for i := range frames {
				dst[i*to+k] = s.block[i*from+v.Channel] - s.block[i*from+v.Minus]
			}
			continue
		}
		for i := range frames {
			dst[i*to+k] = s.block[i*from+v.Channel]
		}
	}
	return frames * to, err
}
