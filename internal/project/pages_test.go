package project_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A page is one Markdown file of the manual.
type page struct {
	path, name string
	prose      string // all but the blocks
	blocks     []block
}

// A block is fenced code.
type block struct {
	language, text string
	line           int // that of the fence, from 1
}

func pages(t *testing.T, root string) (all []page) {
	t.Helper()
	for _, path := range slices.Concat(glob(t, root, "*.md"), glob(t, root, "docs/*.md")) {
		all = append(all, readPage(t, path))
	}
	require.NotEmpty(t, all)
	return all
}

func readPage(t *testing.T, path string) page {
	t.Helper()
	p, inside := page{path: path, name: filepath.Base(path)}, false
	for i, line := range slices.Collect(strings.Lines(read(t, path))) {
		switch language, fence := strings.CutPrefix(strings.TrimSpace(line), "```"); {
		case fence && !inside:
			p.blocks, inside = append(p.blocks, block{language: language, line: i + 1}), true
		case fence:
			inside = false
		case inside:
			p.blocks[len(p.blocks)-1].text += line
		default:
			p.prose += line
		}
	}
	require.False(t, inside, "%s ends inside a block", p.name)
	return p
}

// matches returns the first group of every match of pattern.
func matches(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// anchors returns the names that GitHub gives to the page's headings.
func (p page) anchors() (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range matches(`(?m)^#+ (.*)$`, p.prose) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return names
}

func TestRelativeLinksResolve(t *testing.T) {
	code := regexp.MustCompile("`[^`]*`")
	for _, p := range pages(t, checkout(t)) {
		for _, link := range matches(`\]\(([^):]+)\)`, code.ReplaceAllString(p.prose, "")) {
			file, anchor, _ := strings.Cut(link, "#")
			path := p.path
			if file != "" {
				path = filepath.Join(filepath.Dir(p.path), file)
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s links to %s, which is missing", p.name, link)
			} else if anchor != "" {
				assert.Contains(t, readPage(t, path).anchors(), anchor, "%s links to %s", p.name, link)
			}
		}
	}
}

func TestTargetsAndProgramsNamedInThePagesExist(t *testing.T) {
	root := checkout(t)
	targets := matches(`(?m)^([a-z-]+):`, read(t, root, "Makefile"))
	for _, p := range pages(t, root) {
		for _, target := range matches("`make ([a-z-]+)", p.prose) {
			assert.Contains(t, targets, target, p.name)
		}
		for _, folder := range matches("`go run (\\./[a-z/]+)", p.prose) {
			assert.FileExists(t, filepath.Join(root, folder, "main.go"), p.name)
		}
	}
}

func TestNoCommandHidesInABlockThatIsNotRun(t *testing.T) {
	for _, p := range pages(t, checkout(t)) {
		for _, b := range p.blocks {
			assert.Contains(t, []string{"sh", "go", "text", "json", "csv", "math"}, b.language, "%s:%d", p.name, b.line)
			if b.language == "text" {
				assert.NotRegexp(t, `^(sudo|make|go|deconv) [a-z-]+( [^ ]|\n)`, strings.Replace(b.text, "deconv version", "", 1),
					"%s:%d: put commands in an sh block", p.name, b.line)
			}
		}
	}
}

// manual returns the text of every page.
func manual(t *testing.T, root string) (text string) {
	t.Helper()
	for _, p := range pages(t, root) {
		text += read(t, p.path)
	}
	return text
}

// The help lists the flags, so the pages name only those that a job needs.
func TestTheManualHasEveryCommandAndOnlyRealFlags(t *testing.T) {
	root := checkout(t)
	deconv, everyPage := build(t, root, "./cmd/deconv"), manual(t, root)

	_, list, _ := strings.Cut(output(t, root, deconv, "--help"), "Available Commands:")
	commands := matches(`(?m)^  ([a-z]+)  `, list)
	require.Contains(t, commands, "run")
	flags := []string{"--version"}
	for _, command := range commands {
		if !strings.Contains(everyPage, "deconv "+command+" ") {
			t.Errorf("the manual lacks the command %s", command)
		}
		flags = append(flags, matches(`(?m)^  (?:-.,|   ) (--[a-z-]+)`, output(t, root, deconv, "help", command))...)
	}
	for _, p := range pages(t, root) {
		for _, code := range matches("`([^`]*)`", p.prose) {
			if !strings.HasPrefix(code, "--") && !strings.HasPrefix(code, "deconv ") {
				continue
			}
			for _, flag := range matches(`(--[a-z][a-z-]*[a-z])`, code) {
				assert.True(t, slices.Contains(flags, flag), "%s has %s, which no command takes", p.name, flag)
			}
		}
	}
}

func TestTheManualHasEveryJSONKey(t *testing.T) {
	root := checkout(t)
	everyPage := manual(t, root)
	var keys []string
	for _, path := range glob(t, root, "internal/cli/*.go") {
		if !strings.HasSuffix(path, "_test.go") {
			keys = append(keys, matches("`json:\"(\\w+)", read(t, path))...)
		}
	}
	require.Contains(t, keys, "locked")
	for _, key := range keys {
		if !strings.Contains(everyPage, "`"+key+"`") {
			t.Errorf("the manual lacks the key %s", key)
		}
	}
}
