package file

// MaxHeadroom is the largest [WriterConfig.Headroom], either way, in dB.
const MaxHeadroom = 200

// A WriterConfig says how to write a recording.
type WriterConfig struct {
	// Type is one of [Types]. By default the extension names it.
	Type string
	// Bits asks WAV or SigMF for integer PCM of that depth, not 32-bit float.
	Bits int
	// Headroom puts the full scale of integer PCM, and of float WAV, so many dB above 1.
	Headroom float64
	// Level says what to do if the signal does not suit that scale.
	Level Level
	// RateTolerance is the fraction by which the rate may be rounded for WAV, which
	// states whole numbers. The default is 100 parts in a million, as a crystal is off.
	RateTolerance float64
	// Start is the time of the first frame, in seconds. Only a table keeps it.
	Start float64
	// FillGaps repeats the frame before a gap, to keep the time in a type that cannot
	// mark one. By default the frames are joined.
	FillGaps bool
	// Names are the channels' names, for a type that keeps them.
	Names []string
	// Segments say when and at what frequency the frames were sampled, and where
	// some are missing. Only SigMF keeps them.
	Segments []Segment
	// Metadata is carried over from another SigMF recording. Only SigMF keeps it.
	Metadata Metadata
	// Shape, if it has sizes, is that of the array whose flat values are written, as one
	// channel. Only NPY keeps it.
	Shape Shape
	// InPlace writes at the path from the start and keeps the header up to
	// date, so that a crash or a full disk leaves a recording that opens. By
	// default a file is written beside the path and renamed by Close.
	InPlace bool
	// NoOverwrite refuses, with [fs.ErrExist], to replace a file.
	NoOverwrite bool
}

// IntegerBits returns the depth of the integer PCM that c asks for, or 0 if it asks for
// none. c.Type must be set.
func (c WriterConfig) IntegerBits() int {
	if e := fileTypes[c.Type].encoding; e.class == 'i' || e.class == 'u' {
		return 8 * e.size
	}
	return c.Bits
}

// Wide reports whether c asks for more digits than float32 has, and so for what
// [Writer.WriteExact] gives. c.Type must be set.
func (c WriterConfig) Wide() bool {
	return c.Type == "csv" || c.Type == "tsv" || c.Bits == 32 || fileTypes[c.Type].encoding.wide()
}
