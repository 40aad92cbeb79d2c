package file

import "strings"

// TextCell returns text as a CSV cell that a spreadsheet shows and does not
// run: an apostrophe goes before anything that starts like a formula. Quoting
// is left to [encoding/csv].
func TextCell(text string) string {
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + text
	}
	return text
}
