//go:build unix

// Command burst times deconv scan beside two peers. On a quiet band, as an RTL-SDR saves it,
// the peer is rtl_433 reading the same file. For one burst of 300 symbols it is liquid-dsp's
// blind LMS equalizer on 256 samples, which serves as a unit of time: it reads no burst.
//
// With -hours it scans that long a simulated band with no packets, and counts the locks.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/deconv/deconv/bench/internal/measure"
	"github.com/deconv/deconv/burst"
	"github.com/deconv/deconv/internal/synth"
	"github.com/deconv/deconv/internal/vec"
)

const rate = 1_024_000 // samples a second

var (
	duration = flag.Int("seconds", 30, "length of the quiet capture")
	rounds   = flag.Int("rounds", 3, "runs of each program, of which the fastest counts")
	hours    = flag.Float64("hours", 0, "scan this long a band with no packets, in place of the timings")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *hours > 0 {
		scanNoPackets(*hours)
		return
	}
	dir, remove := measure.TempDir()
	defer remove()
	timeQuietBand(dir)
	timeBursts(dir)
}

// timeQuietBand times both programs on noise that has a packet of FSK each second.
func timeQuietBand(dir string) {
	r := rand.New(rand.NewPCG(1, 1))
	second := synth.Noise(r, rate)
	packet := kinds[len(kinds)-2].packet(r, 100)
	packet.Start = rate / 2
	packet.AddTo(second)
	bytes := make([]byte, 0, 2*rate)
	for _, v := range vec.Floats(second) {
		bytes = append(bytes, byte(min(max(128+4*v, 0), 255)))
	}
	in, out := filepath.Join(dir, "quiet_433.92M_1024k.cu8"), filepath.Join(dir, "unused")
	file := measure.Must(os.Create(in))
	for range *duration {
		measure.Must(file.Write(bytes))
	}
	measure.Check(file.Close())

	deconv := measure.Deconv(dir).Command("", "", "").Path
	fmt.Printf("%d s of cu8 at 1.024 MS/s, with a packet each second; best CPU time of %d runs\n", *duration, *rounds)
	fmt.Printf("%-12s %12s %13s %11s\n", "", "ns a sample", "times deconv", "memory, MB")
	var ours float64
	for _, p := range []measure.Program{
		{Name: "deconv scan", Command: func(in, _, _ string) *exec.Cmd { return exec.Command(deconv, "scan", in, "--json") }},
		{Name: "rtl_433 -r", Command: func(in, _, _ string) *exec.Cmd { return exec.Command("rtl_433", "-r", in, "-F", "json") }},
	} {
		seconds := p.Time(in, out, "", *rounds)
		if ours == 0 {
			ours = seconds
		}
		fmt.Printf("%-12s %12.2f %13.1f %11.1f\n", p.Name, seconds*1e9/float64(*duration*rate), seconds/ours, p.Memory(in, out, ""))
	}
}

// A kind is a modulation to time.
type kind struct {
	name   string
	keying synth.Keying
	source synth.Source
}

var kinds = []kind{
	{"BPSK", synth.Pulses, synth.PSK(2)},
	{"QPSK", synth.Pulses, synth.PSK(4)},
	{"8-PSK", synth.Pulses, synth.PSK(8)},
	{"16-QAM", synth.Pulses, synth.QAM(16)},
	{"OOK", synth.OnOff, synth.Points(0, 1)},
	{"2-FSK", synth.FrequencyShift, synth.Points(-1, 1)},
	{"4-FSK", synth.FrequencyShift, synth.Points(-1, -1.0/3, 1.0/3, 1)},
}

// packet returns 300 symbols with an echo, at 28 dB.
func (k kind) packet(r *rand.Rand, sps float64) synth.Packet {
	p := synth.Packet{
		Keying: k.keying, SamplesPerSymbol: sps, Center: 0.4*r.Float64() - 0.2, Phase: r.Float64(), SNR: 28,
		RollOff: 0.35, Rise: 0.4, Deviation: 0.6, Echoes: []synth.Echo{{Delay: 0.8 + r.Float64(), Gain: 0.2i}},
	}
	for range 300 {
		p.Symbols = append(p.Symbols, k.source(r))
	}
	return p
}

// timeBursts times the library on captures that are mostly bursts, with the search for them included.
func timeBursts(dir string) {
	const bursts, room = 60, 12_000
	unit := liquidUnit(dir)
	fmt.Printf("\nA burst of 300 symbols, at 8 to 24 samples each; liquid-dsp's eqlms takes %.1f µs for 256 samples\n", unit*1e6)
	fmt.Printf("%-12s %12s %13s %11s\n", "", "ms a burst", "times liquid", "read")
	r := rand.New(rand.NewPCG(2, 2))
	for _, k := range kinds {
		capture := synth.Noise(r, (bursts+1)*room)
		for i := range bursts {
			p := k.packet(r, 8+16*r.Float64())
			p.Start = float64((i + 1) * room)
			p.AddTo(capture)
		}
		read := 0
		scanner := measure.Must(burst.NewScanner(burst.Config{Complex: true}, func(b burst.Burst) error {
			if b.Name() == k.name {
				read++
			}
			return nil
		}))
		seconds := measure.CPU(func() {
			measure.Check(scanner.Write(vec.Floats(capture)))
			measure.Check(scanner.Flush())
		}) / bursts
		fmt.Printf("%-12s %12.2f %13.1f %5d of %d\n", k.name, seconds*1e3, seconds/unit, read, bursts)
	}
}

// liquidUnit returns the seconds that liquid-dsp's equalizer takes for 256 I/Q samples.
func liquidUnit(dir string) float64 {
	const samples = 1 << 21
	in := filepath.Join(dir, "symbols.cf32")
	_, received := synth.Make[complex64](synth.Scene{Source: synth.QAM(4), Channel: synth.Multipath, SNR: 28, Seed: 1}, samples/32)
	measure.Write(in, received, 32)
	peer := measure.BlindLMS(dir, true, 0)
	return peer.Time(in, filepath.Join(dir, "out.cf32"), peer.Settings[0], *rounds) * 256 / samples
}
