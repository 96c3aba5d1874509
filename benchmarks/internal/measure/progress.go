package measure

import (
	"fmt"
	"io"
	"os"
)

const eraseLine = "\r\x1b[K"

// Progress keeps one status line up to date. A nil *Progress shows nothing.
type Progress struct{ terminal io.Writer }

// NewProgress returns a Progress that writes to w, or nil if w is not a terminal.
func NewProgress(w io.Writer) *Progress {
	file, ok := w.(*os.File)
	if !ok {
		return nil
	}
	if info, err := file.Stat(); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return nil
	}
	return &Progress{terminal: w}
}

// Show replaces the status line.
func (p *Progress) Show(format string, args ...any) {
	if p != nil {
		// A line that wrapped could not be erased, so it is cut to a narrow terminal.
		fmt.Fprintf(p.terminal, eraseLine+"%.79s", fmt.Sprintf(format, args...))
	}
}

// Clear erases the status line.
func (p *Progress) Clear() { p.Show("") }
