package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/deconv/deconv/internal/fault"
	"github.com/deconv/deconv/stream"
)

// A Pipeline is a [Receiver] with the source that feeds it. Call [Pipeline.Run] in
// place of the receiver's Write and Flush.
type Pipeline struct {
	*Receiver
	src   stream.Source
	ended error // what ended the source while New read it: io.EOF, or a failure
	ran   bool
}

// Run passes all of src through a new pipeline to dst.
func Run(ctx context.Context, dst stream.Sink, src stream.Source, c Config) (Status, error) {
	p, err := New(ctx, src, c)
	if err != nil {
		return Status{}, err
	}
	defer p.Close() //nolint:errcheck // It holds only temporary copies.
	err = p.Run(ctx, dst)
	return p.Status(), err
}

// New readies a pipeline for src. If the output's format depends on a signal that
// has to be found, New reads ahead until it is, and none of what it reads is
// lost. Call [Receiver.Close] when done.
func New(ctx context.Context, src stream.Source, c Config) (*Pipeline, error) {
	r, err := NewReceiver(nil, src.Format(), c)
	if err != nil {
		return nil, err
	}
	p := &Pipeline{Receiver: r, src: src}
	if err := p.settle(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return p, nil
}

// settle reads until the layout is known. It delivers nothing, as there is no sink yet.
func (p *Pipeline) settle(ctx context.Context) error {
	if p.layout.known {
		return nil
	}
	if p.config.Offline {
		if _, err := stream.Copy(ctx, p.Receiver, p.src); err != nil {
			return err
		}
		p.ended = io.EOF
		return p.tuneRecording(ctx)
	}
	frameLen := p.input.FrameLen()
	block := make([]float32, max(stream.BlockLen/frameLen, 1)*frameLen)
	for len(p.front.peek()) == 0 && p.ended == nil {
		var n int
		n, p.ended = p.src.Read(block)
		if n > 0 {
			stream.MarkGap(p.Receiver, stream.GapOf(p.src))
		}
		if err := cmp.Or(ctx.Err(), p.accept(block[:n])); err != nil {
			return err
		}
	}
	if p.ended != nil {
		p.front.end()
		p.front.peek()
	}
	return p.startStream()
}

// Run passes the source to dst until it ends, one of them fails, or ctx is done.
// dst may be nil, if only the status or the filter is wanted. Run may be called
// once.
//
// When ctx is done, a [stream.Live] source is stopped and drained first, so that
// no frame that was taken is lost. The error is ctx's all the same. Offline
// that also ends the fit, so end such a source by its Stop or its duration.
func (p *Pipeline) Run(ctx context.Context, dst stream.Sink) error {
	if p.ran {
		return fault.New("pipeline", "it has already run")
	}
	p.ran, p.dst = true, dst
	err := p.feed(ctx)
	_, live := p.src.(stream.Live)
	if drained := live && errors.Is(err, ctx.Err()); err != nil && !drained {
		return err
	}
	return cmp.Or(p.Flush(ctx), err)
}

// feed pushes into the receiver what New has read, and then the rest of the source.
func (p *Pipeline) feed(ctx context.Context) error {
	if err := p.receive(); err != nil || errors.Is(p.ended, io.EOF) {
		return err
	}
	if p.ended != nil {
		return p.ended
	}
	_, err := stream.Copy(ctx, p.Receiver, p.src)
	return err
}
