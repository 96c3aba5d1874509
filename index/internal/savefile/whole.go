package savefile

import (
	"bytes"
	"fmt"
	"io"

	"github.com/fpbtree/fpbtree/index/internal/atomicfile"
)

// Load is [Read] for the file at path, and also refuses bytes after the end.
func Load(path string, schema Schema, take func(Batch) error) error {
	file, err := atomicfile.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	if err := readWhole(file, schema, take); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Unmarshal is [Load] for a file in memory.
func Unmarshal(data []byte, schema Schema, take func(Batch) error) error {
	return readWhole(bytes.NewReader(data), schema, take)
}

func readWhole(from io.Reader, schema Schema, take func(Batch) error) error {
	end, err := Read(from, schema, take)
	if err != nil {
		return err
	}
	after := sectionReader{from: from, offset: end}
	trailing, err := after.fill(1)
	if trailing {
		return corrupt(end, "bytes follow the end of the saved entries")
	}
	return err
}
