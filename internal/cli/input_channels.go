package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/deconv/deconv/stream"
	"github.com/deconv/deconv/stream/file"
)

// selectChannels narrows the input to channels as --channel names them.
func (in *input) selectChannels(channels []string) (err error) {
	picks, names := make([]stream.Pick, len(channels)), make([]string, len(channels))
	for i, channel := range channels {
		pick, ok := file.ParseChannel(in.names, channel)
		switch {
		case !ok && len(in.names) == 1:
			return usagef("%s has no channel %q; it has only channel %s, unless it is raw and --raw-channels says otherwise", in.name, channel, listChannels(in.names))
		case !ok:
			return usagef("%s has no channel %q; it has %s", in.name, channel, listChannels(in.names))
		case pick.Difference && pick.Channel == pick.Minus:
			return usagef("--channel %s takes a channel from itself; name two", channel)
		case pick.Difference:
			names[i] = in.names[pick.Channel] + "-" + in.names[pick.Minus]
		default:
			names[i] = in.names[pick.Channel]
		}
		if named := slices.Index(in.names, channel); named >= 0 && named != pick.Channel {
			warnf(in.cmd, "--channel %s counts from 0, and is the channel named %s; for the one named %s, give %d", channel, names[i], channel, named)
		}
		picks[i] = pick
	}
	in.names, in.picks = names, picks
	in.Source, err = stream.Select(in.Source, picks...)
	return err
}

// noteLeftOut has the input say, once it has been read, that only its first channel was used.
func (in *input) noteLeftOut() {
	if len(in.names) == 1 {
		return
	}
	names, release := in.names, in.release
	in.release = func() {
		release()
		if in.read.Load() > 0 {
			warnf(in.cmd, "%s has the channels %s, and only the first was used; choose with --channel", in.name, listChannels(names))
		}
	}
}

func listChannels(names []string) string {
	const mostListed = 12
	var list []string
	for i, name := range names[:min(len(names), mostListed)] {
		if index := strconv.Itoa(i); name != index {
			name = index + " (" + name + ")"
		}
		list = append(list, name)
	}
	if len(names) > mostListed {
		list = append(list, "... "+strconv.Itoa(len(names)-1))
	}
	return strings.Join(list, ", ")
}

// splitPairs returns the inputs that a converter must read for channels, some of
// which may be differences, and how to pick the channels from those. picks is nil
// if the inputs are the channels. IIO's own pairs, as voltage0-voltage1, stay whole.
func splitPairs(channels []string) (inputs []string, picks []stream.Pick) {
	index := func(name string) int {
		name = strings.TrimSpace(name)
		if !slices.Contains(inputs, name) {
			inputs = append(inputs, name)
		}
		return slices.Index(inputs, name)
	}
	for _, channel := range channels {
		if a, b, ok := strings.Cut(channel, "-"); ok && a != "" && a != b && !strings.HasPrefix(strings.ToLower(b), "voltage") {
			picks = append(picks, stream.Pick{Channel: index(a), Difference: true, Minus: index(b)})
		} else {
			picks = append(picks, stream.Pick{Channel: index(channel)})
		}
	}
	if !slices.ContainsFunc(picks, func(p stream.Pick) bool { return p.Difference }) {
		return channels, nil
	}
	return inputs, picks
}
