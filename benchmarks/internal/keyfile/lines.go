package keyfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLineBytes = 1 << 20
	bufferBytes  = 64 << 10
)

// foreignFormats are files that people may take for text, by their first bytes.
var foreignFormats = []struct{ magic, name string }{
	{"PK\x03\x04", "a zip archive or an Excel workbook"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd"},
	{"\xfd7zXZ\x00", "compressed with xz"},
	{"BZh91AY&SY", "compressed with bzip2"},
	{"PAR1\x15", "a Parquet file"},
	{"\xff\xfe\x00\x00", "UTF-32"},
	{"\x00\x00\xfe\xff", "UTF-32"},
}

// startsWith looks ahead in src. An error is left for the read that follows.
func startsWith(src *bufio.Reader, magic string) bool {
	head, _ := src.Peek(len(magic))
	return string(head) == magic
}

func decompress(src *bufio.Reader) (*bufio.Reader, error) {
	if _, err := src.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !startsWith(src, "\x1f\x8b\x08") {
		return src, nil
	}
	z, err := gzip.NewReader(src)
	if err != nil {
		return nil, fmt.Errorf("damaged gzip header: %w", err)
	}
	return bufio.NewReaderSize(z, bufferBytes), nil
}

// explainReadError puts a name to the bare error of a gzip stream that stops early.
func explainReadError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the gzip data is cut short: %w", err)
	}
	return err
}

// toUTF8 decodes UTF-16, which without a byte order mark shows in the zero
// byte beside each ASCII character. Anything else passes unchanged.
func toUTF8(src *bufio.Reader) io.Reader {
	head, _ := src.Peek(512)
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostlyZero := func(i int) bool { return zeros[i] > max(1, len(head)/8) && zeros[i] > 8*zeros[1-i] }
	var order unicode.Endianness
	switch {
	case startsWith(src, "\xff\xfe"), mostlyZero(1):
		order = unicode.LittleEndian
	case startsWith(src, "\xfe\xff"), mostlyZero(0):
		order = unicode.BigEndian
	default:
		return src
	}
	return transform.NewReader(src, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
}

// readLines returns every line without its ending, so line n is at index n-1.
func readLines(src *bufio.Reader) ([]string, error) {
	for _, f := range foreignFormats {
		if startsWith(src, f.magic) {
			return nil, fmt.Errorf("is %s: save it as UTF-8 text, CSV or TSV, plain or gzipped", f.name)
		}
	}
	scanner := bufio.NewScanner(toUTF8(src))
	scanner.Buffer(make([]byte, bufferBytes), 2*maxLineBytes)
	scanner.Split(splitLine)
	var lines []string
	for scanner.Scan() {
		// Files that were joined end to end carry a byte order mark at each seam.
		line := strings.TrimLeft(scanner.Text(), "\ufeff")
		if strings.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d: holds a zero byte, so the file is neither text nor SOSD", len(lines)+1)
		}
		lines = append(lines, line)
	}
	if err := scanner.Err(); err != nil {
		return nil, fmt.Errorf("line %d: %w", len(lines)+1, explainReadError(err))
	}
	if last := len(lines) - 1; last >= 0 {
		lines[last] = strings.TrimSuffix(lines[last], "\x1a") // the end-of-file mark of DOS
	}
	return lines, nil
}

var errLongLine = errors.New("longer than the limit of 1 MiB")

// splitLine is a bufio.SplitFunc for lines that end in LF, CRLF or CR.
func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end > maxLineBytes, end < 0 && len(data) > maxLineBytes:
		return 0, nil, errLongLine
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return end + 1, data[:end], nil
	}
}
