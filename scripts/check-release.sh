#!/usr/bin/env bash
# Uses deconv as people outside the checkout do: from the archives in dist/, from
# "go install", and as a library. "make check-release" runs it, on linux/amd64.
# The last two take the latest commit, not the files as they stand.
set -euo pipefail

version=$1
checkout=$PWD
module=$(go list -m)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch"
export TMPDIR=$scratch CGO_ENABLED=0

fail() {
	echo "check-release: $*" >&2
	exit 1
}

# main_job equalizes the demo's capture with the command that it is given.
main_job() {
	rm -f clean.wav
	"$@" run capture.wav -o clean.wav --json >summary.json
	jq -e .locked summary.json >/dev/null || fail "$* did not lock: $(cat summary.json)"
	[ "$("$@" info clean.wav --json | jq .samples)" = "$(jq .samples summary.json)" ] || fail "$* wrote a short file"
	echo "ok  ${*#"$scratch"/} run"
}

# real_time_loop reads a simulated converter for five seconds. A simulated chip
# waits for a late driver, so only a stall of over a second could lose samples.
real_time_loop() {
	"$@" run --adc mcp3208 --simulate long.f32 --rate 10000 --duration 5s -o loop.f32 --json >summary.json
	jq -e '.locked and .samples + .lost == 50000 and (.measured_rate / 10000 - 1 | fabs) < 0.01' summary.json >/dev/null ||
		fail "$* did not lock at 10 kHz: $(cat summary.json)"
	echo "ok  $* run --adc: $(jq -c '{locked, samples, lost, measured_rate}' summary.json)"
}

echo "== The archives"
(cd "$checkout/dist" && shasum -a 256 -c SHA256SUMS)
for archive in "$checkout"/dist/*.tar.gz; do tar -xzf "$archive"; done
unzip -q "$checkout"/dist/*.zip
for dir in deconv-*; do
	for file in 'deconv*' LICENSE README.md docs/cli.md completions/deconv.bash third-party/{go,gonum.org/v1/gonum}/LICENSE; do
		compgen -G "$dir/$file" >/dev/null || fail "$dir has no $file"
	done
done
linux=./deconv-$version-linux
[ "$("$linux-amd64/deconv" --version)" = "deconv version $version" ] || fail "the version is not $version"
"$linux-amd64/deconv" demo --keep . --json >/dev/null
cat capture.f32 capture.f32 >long.f32
# qemu is given no libraries for ARM, so only a static binary starts.
main_job "$linux-amd64/deconv"
main_job qemu-aarch64 -cpu cortex-a53 "$linux-arm64/deconv"
main_job qemu-arm -cpu cortex-a7 "$linux-armv7/deconv"
main_job qemu-arm -cpu arm1176 "$linux-armv6/deconv"
real_time_loop "$linux-amd64/deconv"
real_time_loop qemu-aarch64 -cpu cortex-a53 "$linux-arm64/deconv"

echo "== go install"
# Git finds the module's URL in a local repository. The dependencies come from the
# usual module cache, and a cache of our own keeps the made-up version out of it.
git init -q --bare -b main origin.git
git -C "$checkout" archive --prefix=tree/ HEAD | tar -x
git=(git --git-dir=origin.git --work-tree=tree -c user.name=check -c user.email=check@example.com)
"${git[@]}" add -A
"${git[@]}" commit -qm "The latest commit"
"${git[@]}" tag v0.0.1
GOPROXY=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)
export GOPROXY GOMODCACHE=$scratch/modules GOBIN=$scratch/installed GOPRIVATE=$module GONOPROXY=$module GOSUMDB=off GOFLAGS=-trimpath
export GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.file://$scratch/origin.git.insteadOf GIT_CONFIG_VALUE_0=https://$module
go install "$module/cmd/deconv@v0.0.1"
[ "$(installed/deconv --version)" = "deconv version v0.0.1" ] || fail "go install gave $(installed/deconv --version)"
main_job installed/deconv

echo "== The library"
mkdir user
cd user
cp "$checkout/scripts/testdata/user.go" main.go
go mod init example.com/user 2>/dev/null
go get "$module/equalizer@v0.0.1"
GOOS=linux GOARCH=arm GOARM=7 go build -o user .
qemu-arm -cpu cortex-a7 ./user
linked=$(go version -m user | awk '$1 == "dep" { print $2 }' | xargs)
[ "$linked" = "$module golang.org/x/sys gonum.org/v1/gonum" ] || [ "$linked" = "$module gonum.org/v1/gonum" ] ||
	fail "a program that imports equalizer links $linked"
echo "ok  an ARM program that imports equalizer links only $linked"
