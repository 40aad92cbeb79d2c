package file

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	wav "github.com/tphakala/go-wav"
	"github.com/tphakala/go-wav/pcm"

	"github.com/deconv/deconv/stream"
)

const (
	maxWAVHeader = 8 << 20 // bytes before the samples; room for cover art

	// Data sizes that programs write when they cannot know the length.
	soxPlaceholder     = 0x7FFFF000 // rounded down to whole frames
	arecordPlaceholder = 0x80000000
	placeholder        = 0xFFFFFFFF
)

func openWAV(in *input) (recording, error) {
	// The header is parsed twice: once to learn the length, and again to read on
	// without it, since it may be a placeholder.
	var head bytes.Buffer
	decoder, err := pcm.NewDecoder(io.TeeReader(io.LimitReader(in, maxWAVHeader), &head))
	if err != nil {
		return recording{}, explainWAV(err, head.Bytes())
	}
	info := decoder.Info()
	frameSize := int64(info.Channels * info.SourceBitDepth / 8)
	chunks := surveyWAV(head.Bytes())
	blockAlign, dataStart, dataSize := chunks.blockAlign, chunks.dataStart, chunks.dataSize
	if dataSize == unknown {
		return recording{}, errors.New("the WAV header is inconsistent: its chunks do not lead to the samples")
	}
	if blockAlign != frameSize {
		return recording{}, fmt.Errorf("the WAV header is inconsistent: %d channels of %d bits do not make frames of %d bytes",
			info.Channels, info.SourceBitDepth, blockAlign)
	}

	header := bytes.NewReader(head.Next(int(dataStart)))
	data := &wavData{r: bufio.NewReader(io.MultiReader(&head, in)), stated: dataSize, end: dataSize, warnings: in.warnings}
	declared, size := int64(info.TotalFrames), int64(unknown)
	switch {
	case info.Container.Sized64() && info.DataSizeKnown:
		data.stated, data.end = declared*frameSize, declared*frameSize
	case dataSize == 0 && in.file != nil:
		declared = unknown
	case !info.DataSizeKnown || declared == soxPlaceholder/frameSize || declared == arecordPlaceholder/frameSize:
		declared, data.stated, data.end = unknown, unknown, math.MaxInt64
	}
	if in.file != nil && data.end >= 0 {
		size = in.size - dataStart
		size = data.length(io.NewSectionReader(in.file, dataStart, size), size) * int64(info.BitDepth/info.SourceBitDepth) // G.711 expands to 16 bits.
	}
	if chunks.kiwi || size < 0 && in.file != nil { // Only reading will count the data chunks.
		declared, size = unknown, unknown
	}
	if err := decoder.Reset(io.MultiReader(header, data), pcm.WithIgnoreLength()); err != nil {
		return recording{}, err
	}

	e := encoding{class: 'i', size: info.BytesPerSample()}
	switch {
	case info.Format == wav.SampleFormatFloat:
		e.class = 'f'
	case e.size == 1:
		e = u8
	}
	rec, err := in.packed(decoder, stream.Format{Rate: float64(info.SampleRate), Channels: info.Channels}, e, declared, size)
	rec.isIQ, rec.segments = chunks.kiwi || chunks.tuning != nil, chunks.tuning
	rec.atEnd = data.report
	if info.SourceFormat.Companded() {
		rec.encoding, rec.ceiling = "8-bit "+info.SourceFormat.String(), 0
	} else if e.class == 'i' && info.ValidBits > 1 {
		rec.ceiling = 1 - math.Ldexp(1, 1-info.ValidBits)
	}
	return rec, err
}

// wavChunks is what the chunks before the samples say that the decoder keeps to itself.
type wavChunks struct {
	blockAlign, dataStart, dataSize int64

	tuning []Segment // from an auxi chunk
	kiwi   bool      // a KiwiSDR wrote it, with a time stamp and a data chunk for each block
}

// surveyWAV reads a valid header.
func surveyWAV(head []byte) (c wavChunks) {
	for at := int64(12); at+chunkHeadLen <= int64(len(head)); {
		id, size := string(head[at:at+4]), int64(binary.LittleEndian.Uint32(head[at+4:]))
		at += chunkHeadLen
		switch body := head[at:min(at+size, int64(len(head)))]; {
		case id == "data":
			c.dataStart, c.dataSize = at, size
			return c
		case id == "fmt " && len(body) >= 14:
			c.blockAlign = int64(binary.LittleEndian.Uint16(body[12:]))
		case id == "auxi":
			c.tuning = parseAuxi(body)
		case id == "kiwi":
			c.kiwi = true
		}
		// Some programs leave out the byte that pads a chunk to an even size.
		at += size
		if size%2 == 1 && at < int64(len(head)) && !startsWithName(head[at:]) {
			at++
		}
	}
	c.dataSize = unknown
	return c
}

// startsWithName reports whether b starts with four printable characters, which the decoder takes for a chunk's name.
func startsWithName(b []byte) bool {
	return len(b) >= 4 && !slices.ContainsFunc(b[:4], func(c byte) bool { return c < ' ' || c > '~' })
}

// parseAuxi reads the chunk that SpectraVue defined and other radio programs write: the
// times of the start and the stop as Windows keeps them, and then the frequency. It
// returns nil for a chunk of that name with another layout, such as XML.
func parseAuxi(body []byte) []Segment {
	type systemTime struct{ Year, Month, _, Day, Hour, Minute, Second, Millisecond uint16 }
	var auxi struct {
		Start, _  systemTime
		Frequency uint32
	}
	if _, err := binary.Decode(body, binary.LittleEndian, &auxi); err != nil || auxi.Start.Month > 12 || auxi.Start.Day > 31 {
		return nil
	}
	s := Segment{Frequency: float64(auxi.Frequency)}
	if t := auxi.Start; t.Month > 0 && t.Year <= 9999 {
		s.Time = time.Date(int(t.Year), time.Month(t.Month), int(t.Day), int(t.Hour), int(t.Minute), int(t.Second), 0, time.UTC)
		s.Time = s.Time.Add(time.Duration(t.Millisecond) * time.Millisecond)
	}
	return []Segment{s}
}

// explainWAV rewords the decoder's error for someone who holds the file.
func explainWAV(err error, head []byte) error {
	cause := err.Error()
	cause = cause[strings.LastIndex(cause, ": ")+1:]
	switch {
	case bytes.HasPrefix(head, []byte("RIFX")):
		return errors.New("big-endian WAV (RIFX) is not supported; convert it with sox")
	case errors.Is(err, wav.ErrNotRIFF):
		return errors.New("is not a WAV file: it does not start with a RIFF header")
	case errors.Is(err, wav.ErrUnsupported):
		return fmt.Errorf("unsupported WAV encoding:%s; convert it to PCM or float with sox or ffmpeg", cause)
	case errors.Is(err, wav.ErrCorruptStream):
		return fmt.Errorf("the WAV header is damaged or cut short:%s", cause)
	}
	return err
}

func createWAV(out *output) (layout, error) {
	e, ok := map[int]encoding{0: f32, 8: u8, 16: s16, 24: s24, 32: s32}[out.Bits]
	rate := math.Round(out.format.Rate)
	switch {
	case !ok:
		return layout{}, fmt.Errorf("WAV holds integers of 8, 16, 24 or 32 bits, not %d", out.Bits)
	case out.format.Rate == 0:
		return layout{}, fmt.Errorf("%w, and WAV must state one", ErrNoRate)
	case rate > math.MaxInt32 || math.Abs(rate/out.format.Rate-1) > cmp.Or(out.RateTolerance, 1e-4):
		return layout{}, fmt.Errorf("WAV cannot state a rate of %g Hz; write SigMF, CSV or a raw format", out.format.Rate)
	case math.Abs(rate/out.format.Rate-1) > 1e-6:
		out.warnings.add("WAV states whole rates only, so %g Hz is written as %.0f Hz", out.format.Rate, rate)
	}
	if rate*float64(out.format.FrameLen()*e.size) > placeholder {
		out.warnings.add("WAV cannot state more than 4 GB a second, so other programs may refuse this header; SigMF can")
	}
	h := wavHeader{encoding: e, channels: out.format.FrameLen(), rate: uint32(rate)}
	return layout{encoding: e, header: h.append, padded: true}, nil
}

type wavHeader struct {
	encoding encoding
	channels int
	rate     uint32
}

// append appends the header for so many frames. Its size never changes: a LIST
// chunk keeps the place of the one that RF64 needs beyond 4 GB. Dire Wolf passes
// over that, and not over the customary JUNK.
func (h wavHeader) append(b []byte, frames int64) []byte {
	const (
		tagPCM, tagFloat = 1, 3
		pcmOverhead      = 72 // bytes that the RIFF size counts before the samples
		floatExtra       = 14 // the extension's size and the fact chunk
		ds64Size         = 28
	)
	le := binary.LittleEndian
	isFloat := h.encoding.class == 'f'
	frameSize := h.channels * h.encoding.size
	dataSize := frames * int64(frameSize)
	riffSize := pcmOverhead + dataSize + dataSize%2
	tag, fmtSize := uint16(tagPCM), uint32(16)
	if isFloat {
		tag, fmtSize, riffSize = tagFloat, 18, riffSize+floatExtra
	}
	if riffSize < placeholder {
		if frames == unknown {
			riffSize, dataSize, frames = placeholder, placeholder, placeholder
		}
		b = le.AppendUint32(append(b, "RIFF"...), uint32(riffSize))
		b = le.AppendUint32(append(b, "WAVELIST"...), ds64Size)
		b = append(b, "INFOISFT\x10\x00\x00\x00deconv\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"...)
	} else {
		b = le.AppendUint32(append(b, "RF64"...), placeholder)
		b = le.AppendUint32(append(b, "WAVEds64"...), ds64Size)
		for _, size := range [...]int64{riffSize, dataSize, frames} {
			b = le.AppendUint64(b, uint64(size))
		}
		b = le.AppendUint32(b, 0) // no table of other large chunks
		dataSize, frames = placeholder, placeholder
	}
	b = le.AppendUint32(append(b, "fmt "...), fmtSize)
	b = le.AppendUint16(b, tag)
	b = le.AppendUint16(b, uint16(h.channels))
	b = le.AppendUint32(b, h.rate)
	b = le.AppendUint32(b, uint32(min(int64(h.rate)*int64(frameSize), placeholder)))
	b = le.AppendUint16(b, uint16(frameSize))
	b = le.AppendUint16(b, uint16(8*h.encoding.size))
	if isFloat {
		b = le.AppendUint16(b, 0)
		b = le.AppendUint32(append(b, "fact"...), 4)
		b = le.AppendUint32(b, uint32(frames))
	}
	return le.AppendUint32(append(b, "data"...), uint32(dataSize))
}
