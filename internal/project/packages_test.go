package project_test

import (
	"encoding/json"
	"go/doc"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mayImport returns the rule for each package in the table of docs/architecture.md.
func mayImport(t *testing.T) map[string]func(name string) bool {
	t.Helper()
	_, table, _ := strings.Cut(read(t, checkout(t), "docs/architecture.md"), "## Packages")
	rules := map[string]func(string) bool{}
	for _, row := range matches(`(?m)^\| (.*)\|$`, table) {
		cells := strings.Split(row, "|")
		last := cells[len(cells)-1]
		allowed := append(matches("`(.*?)`", last), "internal/vec", "internal/dsp", "internal/fault")
		for _, name := range matches("`(.*?)`", cells[0]) {
			rules[name] = func(name string) bool { return last == " anything " || slices.Contains(allowed, name) }
		}
	}
	return rules
}

// confined lists the only packages that may link each heavy dependency, besides
// cmd/deconv, which links what internal/cli does.
var confined = map[string][]string{
	"periph.io/":             {"internal/cli", "hw", "hw/hwtest"},
	"github.com/spf13/":      {"internal/cli"},
	"gonum.org/v1/plot":      {"internal/cli", "internal/report", "internal/monitor"},
	"github.com/tphakala/":   {"internal/cli", "internal/report", "internal/monitor", "pipeline", "stream/file"},
	"github.com/prometheus/": nil,
	"net/http":               {"internal/cli", "internal/monitor"},
	"github.com/stretchr/":   nil,
	"pgregory.net/":          {"internal/check"},
}

// A pkg is a package as go list describes it, with the module's path left off.
type pkg struct {
	ImportPath, Name, Dir, Doc       string
	Imports, Deps, GoFiles, CgoFiles []string
}

// packages lists those that hold more than tests.
func packages(t *testing.T, flags ...string) (all []pkg) {
	t.Helper()
	listing := output(t, checkout(t), "go", slices.Concat([]string{"list", "-json", "-buildvcs=false"}, flags, []string{"./..."})...)
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var p pkg
		require.NoError(t, decoder.Decode(&p))
		p.ImportPath = strings.TrimPrefix(p.ImportPath, module+"/")
		if p.GoFiles != nil {
			all = append(all, p)
		}
	}
	require.NotEmpty(t, all)
	return all
}

func TestImportsPointTheRightWay(t *testing.T) {
	rules := mayImport(t)
	t.Setenv("CGO_ENABLED", "1") // so that a file with cgo is listed
	for _, platform := range [][3]string{{"linux", "amd64", ""}, {"linux", "arm64", ""}, {"windows", "amd64", "noasm,noplot"}} {
		t.Setenv("GOOS", platform[0])
		t.Setenv("GOARCH", platform[1])
		for _, p := range packages(t, "-tags="+platform[2]) {
			assert.Empty(t, p.CgoFiles, "%s uses cgo", p.ImportPath)
			if p.ImportPath == "cmd/deconv" || strings.HasPrefix(p.ImportPath, "bench/") {
				continue
			}
			require.Contains(t, rules, p.ImportPath, "add it to docs/architecture.md")
			for _, imported := range p.Imports {
				if name, ours := strings.CutPrefix(imported, module+"/"); ours {
					assert.True(t, rules[p.ImportPath](name), "by docs/architecture.md, %s must not import %s", p.ImportPath, name)
				}
			}
		}
	}
}

func TestTheGuideToTheCodeNamesWhatIsThere(t *testing.T) {
	root := checkout(t)
	rows := matches(`(?m)^\|[^|]*\| (.*\.go\)) \|$`, read(t, root, "docs/architecture.md"))
	require.NotEmpty(t, rows)
	for _, row := range rows {
		names, link, _ := strings.Cut(row, "|")
		source := read(t, root, "docs", matches(`\((.*)\)`, link)[0])
		for _, name := range matches("`(.*?)`", names) {
			declaration := `(?m)^(var|func) ` + name + `\b`
			if receiver, method, ok := strings.Cut(name, "."); ok {
				declaration = `(?m)^func \(\w+ \*?` + receiver + `(\[T\])?\) ` + method + `\(`
			}
			assert.True(t, regexp.MustCompile(declaration).MatchString(source), "docs/architecture.md: %s is not in%s", name, link)
		}
	}
}

func TestHeavyDependenciesStayInTheirPackages(t *testing.T) {
	for _, p := range packages(t) {
		if strings.HasPrefix(p.ImportPath, "bench/") || p.ImportPath == "cmd/deconv" {
			continue
		}
		for prefix, allowed := range confined {
			if links(p, prefix) {
				assert.Contains(t, allowed, p.ImportPath, "%s must not link %s", p.ImportPath, prefix)
			}
		}
	}
	for _, p := range packages(t, "-tags=noplot") {
		assert.False(t, links(p, "gonum.org/v1/plot"), "%s links the plots in spite of noplot", p.ImportPath)
	}
	for _, p := range packages(t, "-tags=nohttp") {
		assert.False(t, links(p, "net/http") && p.ImportPath != "bench/page", "%s links the server in spite of nohttp", p.ImportPath)
	}
}

func links(p pkg, prefix string) bool {
	return slices.ContainsFunc(p.Deps, func(dep string) bool { return strings.HasPrefix(dep, prefix) })
}

func TestEveryPackageHasACommentAndACheckedExample(t *testing.T) {
	for _, p := range packages(t) {
		assert.NotEmpty(t, p.Doc, "%s has no package comment", p.ImportPath)
		checked := false
		for _, path := range glob(t, p.Dir, "*_test.go") {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			require.NoError(t, err)
			checked = checked || slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" })
		}
		// The helpers in internal/check need a running test, which an Example does not have.
		assert.True(t, checked || p.Name == "main" || p.ImportPath == "internal/check", "%s has no Example with an Output", p.ImportPath)
	}
}

func TestAProgramThatFollowsTheReleasedManualStillBuilds(t *testing.T) {
	assert.FileExists(t, build(t, checkout(t), "./internal/project/testdata/promised"))
}

func TestExamplesCanBeCopied(t *testing.T) {
	for _, p := range packages(t) {
		if strings.Contains(p.ImportPath, "internal") {
			continue
		}
		for _, path := range glob(t, p.Dir, "example*_test.go") {
			assert.NotContains(t, read(t, path), `"`+module+"/internal/", "no other module can import that")
		}
	}
}
