#!/usr/bin/env bash
# Prints the peak memory and the CPU time of bin/deconv on long inputs, which come
# through pipes. "make memory" runs it. It needs 1 GB in the temporary folder.
set -eu

deconv=$PWD/bin/deconv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$deconv" demo --keep . --report demo.html >/dev/null

# measure NAME ARGUMENT... runs deconv on standard input.
measure() {
	command time -f '%M %U %S' -o usage "$deconv" "${@:2}" >/dev/null 2>said || { cat said >&2 && exit 1; }
	awk -v name="$1" '{ printf "%-56s %4.0f MB %6.1f s\n", name, $1 * 1024 / 1e6, $2 + $3 }' usage
}

# repeat N FILE
repeat() { for _ in $(seq "$1"); do cat "$2"; done; }

# table ROWS
table() { awk -v n="$1" 'BEGIN { print "time,a,b"; for (i = 0; i < n; i++) printf "%.6f,%.5f,%.5f\n", i / 1e6, sin(i), cos(i) }'; }

run=(run - --format f32 -o /dev/null)
repeat 1400 capture.f32 | measure "run, 200 million samples" "${run[@]}"
repeat 1400 capture.f32 | measure "run --report, the same" "${run[@]}" --report run.html
repeat 1400 capture.f32 | measure "run --offline, the same" "${run[@]}" --offline
table 40000000 | measure "convert, 1 GB of CSV" convert - -o /dev/null
sox -V1 -n -r 48k -c 2 -b 16 -D -t wav - trim 0 7:50:00 | measure "convert, 5.4 GB of WAV" convert - -o /dev/null
sox -V1 -n -r 48k -c 1 -t wav - synth 1:00:00 whitenoise | measure "spectrum, an hour at 48 kHz" spectrum -
