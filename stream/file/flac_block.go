package file

import (
	"errors"
	"io"
	"math/bits"
	"slices"
)

// This file decodes what RFC 9639 calls a frame of FLAC, and this package a block.

const (
	flacSync     = 0b11111111_1111100 // the first 15 bits of a block
	maxFLACOrder = 32                 // of a predictor
)

// The codes for channels that are coded together. Lower ones count independent channels.
const (
	flacLeftSide = 8 + iota
	flacSideRight
	flacMidSide
)

var (
	errFLACDamaged = errors.New("the FLAC data is damaged")

	// flacDepths are by their code; 0 is that of the stream.
	flacDepths = [8]uint{0, 8, 12, 0, 16, 20, 24, 32}
	// flacFixedPredictors are by their order, with the latest sample's coefficient first.
	flacFixedPredictors = [][]int64{{}, {1}, {2, -1}, {3, -3, 1}, {4, -6, 4, -1}}
)

// A flacBlock is the samples of the last block that was decoded.
type flacBlock struct {
	bitReader
	frames int
	// Each channel's samples follow maxFLACOrder zeros, so that a predictor may look
	// further back than its order.
	padded [][]int32
}

func (b *flacBlock) channel(c int) []int32 { return b.padded[c][maxFLACOrder:][:b.frames] }

// decode reads the block that data starts with, and returns its length in bytes. The
// error is io.ErrUnexpectedEOF if data is too short.
func (b *flacBlock) decode(data []byte, depth uint) (int, error) {
	b.bitReader = bitReader{bytes: data}
	coupling, err := b.readHeader(depth)
	for c := 0; c < len(b.padded) && err == nil; c++ {
		b.padded[c] = slices.Grow(b.padded[c][:maxFLACOrder], b.frames)[:maxFLACOrder+b.frames]
		if isSide := coupling == flacSideRight && c == 0 || (coupling == flacLeftSide || coupling == flacMidSide) && c == 1; isSide {
			err = b.readChannel(c, depth+1)
		} else {
			err = b.readChannel(c, depth)
		}
	}
	b.at = (b.at+7)&^7 + 16 // Padding to a byte, and the checksum.
	switch {
	case b.overrun():
		err = io.ErrUnexpectedEOF
	case err == nil && flacCRC(data[:b.at/8]) != 0:
		err = errFLACDamaged
	}
	if err != nil {
		b.frames = 0
		return 0, err
	}
	if coupling >= flacLeftSide {
		uncouple(b.channel(0), b.channel(1), coupling)
	}
	return int(b.at / 8), nil
}

// readHeader sets the number of frames, and returns the code for the channels. The header's
// own checksum is passed over, as that of the block covers it.
func (b *flacBlock) readHeader(depth uint) (coupling uint, err error) {
	sync := b.unsigned(16) >> 1
	sizeCode, rateCode := b.unsigned(4), b.unsigned(4)
	coupling, depthCode := b.unsigned(4), b.unsigned(4)>>1
	b.at += 8 * uint(max(bits.LeadingZeros64(^b.peek()), 1)) // The block's number is coded as in UTF-8.
	switch {
	case sync != flacSync || sizeCode == 0 || coupling > flacMidSide:
		return 0, errFLACDamaged
	case sizeCode == 1:
		b.frames = 192
	case sizeCode <= 5:
		b.frames = 144 << sizeCode
	case sizeCode <= 7:
		b.frames = int(b.unsigned(8*(sizeCode-5))) + 1
	default:
		b.frames = 1 << sizeCode
	}
	switch rateCode {
	case 12:
		b.at += 8
	case 13, 14:
		b.at += 16
	}
	b.at += 8
	channels := int(coupling) + 1
	if coupling >= flacLeftSide {
		channels = 2
	}
	if channels != len(b.padded) || depthCode != 0 && flacDepths[depthCode] != depth {
		return 0, errors.New("the FLAC stream changes its depth or channels")
	}
	return coupling, nil
}

// readChannel reads the subframe of a channel whose samples have so many bits.
func (b *flacBlock) readChannel(c int, depth uint) (err error) {
	const constant, verbatim, firstFixed, firstLinear = 0, 1, 8, 32
	samples, kind := b.channel(c), int(b.unsigned(7))
	var wasted uint // low bits that are 0 in every sample
	if b.unsigned(1) == 1 {
		wasted = b.unary() + 1
	}
	if wasted >= depth {
		return errFLACDamaged
	}
	depth -= wasted
	switch {
	case kind == constant:
		value := b.signed(depth)
		for i := range samples {
			samples[i] = value
		}
	case kind == verbatim:
		b.readPlain(samples, depth)
	case kind >= firstFixed && kind < firstFixed+len(flacFixedPredictors):
		err = b.readPredicted(c, depth, kind-firstFixed, false)
	case kind >= firstLinear && kind < firstLinear+maxFLACOrder:
		err = b.readPredicted(c, depth, kind-firstLinear+1, true)
	default:
		err = errFLACDamaged
	}
	for i := 0; wasted > 0 && i < len(samples); i++ {
		samples[i] <<= wasted
	}
	return err
}

func (b *flacBlock) readPlain(dst []int32, depth uint) {
	for i := range dst {
		dst[i] = b.signed(depth)
	}
}

// readPredicted reads the first samples of a channel, its predictor if that is stated and
// not one of the fixed ones, and the errors of prediction.
func (b *flacBlock) readPredicted(c int, depth uint, order int, stated bool) error {
	samples := b.channel(c)
	if order > len(samples) {
		return errFLACDamaged
	}
	b.readPlain(samples[:order], depth)
	var coefficients [maxFLACOrder]int64
	var shift int32
	if stated {
		precision := b.unsigned(4) + 1
		shift = b.signed(5)
		for i := range order {
			coefficients[i] = int64(b.signed(precision))
		}
	} else {
		copy(coefficients[:], flacFixedPredictors[order])
	}
	if shift < 0 || !b.readResidual(samples, order) {
		return errFLACDamaged
	}
	predict(b.padded[c][order:], &coefficients, order, uint(shift))
	return nil
}

// readResidual reads the errors of prediction into all but the first samples, and reports
// whether their layout is valid. They come in partitions, each with its own Rice code.
func (b *flacBlock) readResidual(samples []int32, first int) bool {
	method, partitions := b.unsigned(2), 1<<b.unsigned(4)
	size, parameterBits := len(samples)/partitions, 4+method
	if method > 1 || size*partitions != len(samples) || size < first {
		return false
	}
	for end := size; end <= len(samples) && !b.overrun(); first, end = end, end+size {
		if k := b.unsigned(parameterBits); k == 1<<parameterBits-1 { // The escape to plain numbers.
			b.readPlain(samples[first:end], b.unsigned(5))
		} else {
			b.rice(samples[first:end], k)
		}
	}
	return true
}

// predict adds its prediction to each of x after the first maxFLACOrder. The usual orders
// are written out, which doubles the speed.
func predict(x []int32, c *[maxFLACOrder]int64, order int, shift uint) {
	const now = maxFLACOrder
	latest := int64(x[now-1])
	for ; len(x) > now; x = x[1:] {
		sum := c[1]*int64(x[now-2]) + c[2]*int64(x[now-3]) + c[3]*int64(x[now-4])
		if order > 4 {
			sum += c[4]*int64(x[now-5]) + c[5]*int64(x[now-6]) + c[6]*int64(x[now-7]) + c[7]*int64(x[now-8])
			for i := 8; i < order && i < now; i++ {
				sum += c[i] * int64(x[now-1-i])
			}
		}
		x[now] += int32((sum + c[0]*latest) >> (shift & 63))
		latest = int64(x[now])
	}
}

// uncouple turns two channels that were coded together into left and right.
func uncouple(first, second []int32, coupling uint) {
	for i, a := range first {
		switch b := second[i]; coupling {
		case flacLeftSide:
			second[i] = a - b
		case flacSideRight:
			first[i] = a + b
		default:
			mid := a<<1 | b&1
			first[i], second[i] = (mid+b)>>1, (mid-b)>>1
		}
	}
}
