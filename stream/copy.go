package stream

import (
	"context"
	"errors"
	"io"

	"github.com/deconv/deconv/internal/fault"
)

// BlockLen is the most values that [Copy] hands to a sink at once, unless a
// single frame is longer. At 64 kB, a block stays in a core's cache.
const BlockLen = 1 << 14

// Copy moves frames from src to dst until src ends, either of them fails, or
// ctx is done. It returns the number of frames that dst took, and a nil error
// if src ended. A [GapSink] is told of the gaps in a [GapSource]. Copy allocates
// one block, before the first read.
//
// When ctx is done, a [Live] source is stopped and drained first, so that dst
// gets every frame that was taken. The error is ctx's all the same.
func Copy(ctx context.Context, dst Sink, src Source) (frames int64, err error) {
	frameLen := src.Format().FrameLen()
	if frameLen < 1 {
		return 0, fault.New("stream", "the source has %d channels", src.Format().Channels)
	}
	block := make([]float32, max(BlockLen/frameLen, 1)*frameLen)
	live, isLive := src.(Live)
	if isLive {
		defer context.AfterFunc(ctx, live.Stop)()
	}
	for isLive || ctx.Err() == nil {
		n, readErr := src.Read(block)
		if n > 0 {
			MarkGap(dst, GapOf(src))
			if err := dst.Write(block[:n]); err != nil {
				return frames, err
			}
			frames += int64(n / frameLen)
		}
		if errors.Is(readErr, io.EOF) {
			if isLive {
				break
			}
			return frames, nil
		}
		if readErr != nil {
			return frames, readErr
		}
	}
	return frames, ctx.Err()
}
