// Package check holds what the tests of several packages share.
package check

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a rapid property from a fixed seed, so that every run tries
// the same cases. Pass -rapid.seed to try others.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Count returns how many random cases a test should try: a few, or the full number
// if DECONV_FULL is set in the environment, as "make test-full" does.
func Count(few, full int) int {
	if os.Getenv("DECONV_FULL") != "" {
		return full
	}
	return few
}

// root is the checkout. It is found before any test can change the working directory.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// SharedData returns the path of a real recording under ../shared/data, beside
// the checkout. Those files are other people's and are not part of the module,
// so the test is skipped where they are absent.
func SharedData(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(root, "../shared/data", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("needs the real recording ../shared/data/%s", name)
	}
	return path
}
