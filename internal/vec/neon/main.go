// Command neon generates the NEON kernels of package vec for 32-bit ARM, whose Go
// assembler has no names for those instructions. Run it as "make neon".
//
// Each NAME.asm here becomes ../NAME_arm.s. It is a text/template of Go assembly,
// and may use the definitions in macros.tmpl. A line that starts with a tab and a
// lower-case v is one NEON instruction in ARM's own syntax, with the destination
// first. llvm-mc encodes it, and it becomes a WORD.
//
// A kernel may use R0 to R9 and R12, and every NEON register. It must do all of its
// arithmetic in NEON, scalar tails too: NEON flushes denormals to zero and VFP does
// not, and a result must not depend on which of a kernel's loops computed it.
package main

import (
	"bytes"
	"debug/elf"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/template"
)

const header = `// Code generated from neon/%s by "make neon". DO NOT EDIT.

//go:build !noasm

#include "textflag.h"

`

func main() {
	log.SetFlags(0)
	sources, err := filepath.Glob("*.asm")
	if err != nil || len(sources) == 0 {
		log.Fatal("there are no *.asm files here; run make neon")
	}
	for _, source := range sources {
		if err := generate(source); err != nil {
			log.Fatalf("%s: %v", source, err)
		}
	}
}

func generate(source string) error {
	lines, err := expand(source)
	if err != nil {
		return err
	}
	var instructions []string
	for _, line := range lines {
		if isNEON(line) {
			instruction, _, _ := strings.Cut(line, "//")
			instructions = append(instructions, instruction)
		}
	}
	words, err := assemble(instructions)
	if err != nil {
		return err
	}

	out := fmt.Appendf(nil, header, source)
	for _, line := range lines {
		if isNEON(line) {
			line = fmt.Sprintf("\tWORD $0x%08x // %s", words[0], strings.TrimSpace(line))
			words = words[1:]
		}
		out = fmt.Appendln(out, line)
	}
	return os.WriteFile(filepath.Join("..", strings.TrimSuffix(source, ".asm")+"_arm.s"), out, 0o644)
}

func isNEON(line string) bool { return strings.HasPrefix(line, "\tv") }

// operands make a macro's one argument: a list from a string such as "q0 q1 q2", or a group of such lists.
var operands = template.FuncMap{
	"list": strings.Fields,
	"groups": func(lists ...string) (groups [][]string) {
		for _, list := range lists {
			groups = append(groups, strings.Fields(list))
		}
		return groups
	},
}

// expand returns the lines of a source, with its macros expanded.
func expand(source string) ([]string, error) {
	t, err := template.New(source).Funcs(operands).ParseFiles(source, "macros.tmpl")
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	if err := t.Execute(&text, nil); err != nil {
		return nil, err
	}
	return strings.Split(strings.TrimSpace(text.String()), "\n"), nil
}

// assemble returns the word of each instruction. It allows only those of the
// oldest NEON, as in a Cortex-A8, which has no fused multiply-add.
func assemble(instructions []string) ([]uint32, error) {
	assembler := exec.Command("llvm-mc", "-triple=armv7a-linux-gnueabihf", "-mattr=+neon", "-filetype=obj")
	assembler.Stdin = strings.NewReader(strings.Join(instructions, "\n") + "\n")
	assembler.Stderr = os.Stderr
	object, err := assembler.Output()
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	code, err := file.Section(".text").Data()
	if err != nil {
		return nil, err
	}
	if len(code) != 4*len(instructions) {
		return nil, fmt.Errorf("%d instructions gave %d bytes", len(instructions), len(code))
	}
	words := make([]uint32, len(instructions))
	for i := range words {
		words[i] = file.ByteOrder.Uint32(code[4*i:])
	}
	return words, nil
}
