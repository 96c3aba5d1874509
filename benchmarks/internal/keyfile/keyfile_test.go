package keyfile

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func readFrom(src io.Reader, args string) (*Keys, error) {
	fs := flag.NewFlagSet("", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	options := Flags(fs)
	if err := fs.Parse(strings.Fields("-keys - " + args)); err != nil {
		return nil, err
	}
	return options.Read(src)
}

func read(content, args string) (*Keys, error) { return readFrom(strings.NewReader(content), args) }

func describe(k *Keys) string {
	parts := []string{k.TypeName()}
	for i := range k.Len() {
		parts = append(parts, k.Format(i))
	}
	return strings.Join(parts, " ")
}

func gzipped(s string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	_, _ = io.WriteString(z, s) // a bytes.Buffer does not fail
	_ = z.Close()
	return b.String()
}

func utf16(s string, order unicode.Endianness, bom unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(s)
	return encoded
}

func sosd[K uint32 | uint64](count uint64, keys ...K) string {
	b, _ := binary.Append(binary.LittleEndian.AppendUint64(nil, count), binary.LittleEndian, keys)
	return string(b)
}

func TestEveryFormOfAListGivesTheSameKeys(t *testing.T) {
	const clean = "30\n1000\n2000000\n7\n"
	for name, content := range map[string]string{
		"clean":             clean,
		"no last newline":   strings.TrimSpace(clean),
		"BOM":               "\ufeff" + clean,
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE":          utf16(clean, unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":          utf16(clean, unicode.BigEndian, unicode.UseBOM),
		"UTF-16 unmarked":   utf16(clean, unicode.LittleEndian, unicode.IgnoreBOM),
		"gzip":              gzipped(clean),
		"gzipped UTF-16":    gzipped(utf16("id\r\n"+clean, unicode.LittleEndian, unicode.UseBOM)),
		"header":            "node\n" + clean,
		"title and header":  "2024 export, all rows\n\nid\n" + clean,
		"comments":          "# a\n# b\n# c\n# d\n" + clean,
		"blank rows":        "\n30\n\n1000\n \n2000000\n7\n\n",
		"spaces":            " 30\n1000 \n\t2000000\n\u00a07\n",
		"quotes":            "\"30\"\n\"1000\"\n\"2000000\"\n\" 7\"\n",
		"padded with cells": "id;;\n30;;\n;;\n1000;;\n2000000;;\n7;;\n",
		"trailing commas":   strings.ReplaceAll(clean, "\n", ",\n"),
		"thousands":         "30\n1,000\n2,000,000\n7\n",
		"thousands, points": "30\n1.000\n2.000.000\n7\n",
		"spreadsheet":       "30.0\n+1000\n=\"2000000\"\n'7\n",
		"SOSD":              sosd[uint64](4, 30, 1000, 2000000, 7),
		"SOSD, 4 bytes":     gzipped(sosd[uint32](4, 30, 1000, 2000000, 7)),
	} {
		keys, err := read(content, "")
		require.NoError(t, err, name)
		require.Equal(t, "uint64 30 1000 2000000 7", describe(keys), name)
	}
}

func TestEveryFormOfATableGivesTheSameKeys(t *testing.T) {
	const clean = "ref,town,price\n5,Deal,1.5\n-2,Rye,20\n9,Deal,3.25\n"
	for name, content := range map[string]string{
		"clean":          clean,
		"tabs":           strings.ReplaceAll(clean, ",", "\t"),
		"decimal commas": strings.NewReplacer(",", ";", ".", ",").Replace(clean),
		"spaced":         strings.ReplaceAll(clean, ",", ", "),
		"sep line":       "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"title":          "Prices paid\n\n" + clean,
		"padded title":   "Prices paid,,\n,,\n" + clean + ",,\n",
		"trailing comma": strings.ReplaceAll(clean, "\n", ",\n"),
		"quotes":         `"Ref", "Town", "Price"` + "\n\"5\",\"Deal\",\"1.5\"\n-2,Rye,20\n9,\"Deal\",3.25\n",
	} {
		for _, columns := range []string{"ref,town,price", "1-3", "all", "1,town,3"} {
			keys, err := read(content, "-columns "+columns)
			require.NoError(t, err, "%s, %s", name, columns)
			require.Equal(t, `(int64, string, float64) (5, "Deal", 1.5) (-2, "Rye", 20) (9, "Deal", 3.25)`, describe(keys), "%s, %s", name, columns)
		}
	}
}

func TestTypesAndOverrides(t *testing.T) {
	const places = "AD\tCanillo\t\tAD100\nAD\tEncamp\t\tAD200\nAR\t\t\t3636\nCA\t\tBanff\tT1L\nGB\tKent\t\tCT14\n"
	for _, c := range []struct{ content, args, want, note string }{
		{"0\n18446744073709551615\n", "", "uint64 0 18446744073709551615", ""},
		{"-9223372036854775808\n−1\n", "", "int64 -9223372036854775808 -1", ""},
		{"1.5\nNaN\n-2e3\n", "", "float64 1.5 NaN -2000", ""},
		{"1\n2\n3.5\n", "", "float64 1 2 3.5", "line 3"},
		{"1\n2\n", "-type float", "float64 1 2", ""},
		{"1\nx\n3\n", "-type string", `string "1" "x" "3"`, ""},
		{"01234\n99999\n", "", "uint64 1234 99999", "leading zeros"},
		{"1,234\n5\n", "-type int", "int64 1234 5", ""},
		{"1,234\n5\n", "-type float", "float64 1.234 5", ""},
		{"id\n1\n", "", "uint64 1", "skipped"},
		{"name\nbob\n", "-skip 0", `string "name" "bob"`, ""},
		{"name\nbob\n", "-skip 1", `string "bob"`, ""},
		{"name\nbob\n", "-columns name", `string "bob"`, ""},
		{"a \nb\n\"c,\"\"d\"\n\"e\n", "", `string "a " "b" "c,\"d" "\"e"`, "space"},
		{"\"a\"\n \n\xff\n", "-separator none -type string", `string "\"a\"" " " "\xff"`, ""},
		{"10.0.0.1\n192.168.1.1\n", "", `string "10.0.0.1" "192.168.1.1"`, ""},
		{"a:1\nb:2\n", "-separator : -columns 2,1 -type int,string", `(int64, string) (1, "a") (2, "b")`, ""},
		{"k\tv\nx\t1\n\"a\nb\"\t2\ny\t3\nz\t4\n", "-columns k", `string "x" "a\nb" "y" "z"`, ""},
		{"1, a\n2,\" b\"\n3, c\n", "-columns 2", `string "a" " b" "c"`, ""},
		{"k,n\n,$\nx,1\ny,2\n", "-columns 1", `string "x" "y"`, "line 2"},
		{places, "-columns 2,4", `(string, string) ("Canillo", "AD100") ("Encamp", "AD200") ("", "3636") ("", "T1L") ("Kent", "CT14")`, ""},
		{places, "", fmt.Sprintf("string %s", strings.Trim(fmt.Sprintf("%q", strings.Split(strings.TrimSpace(places), "\n")), "[]")), "whole line"},
	} {
		keys, err := read(c.content, c.args)
		require.NoError(t, err, c.content)
		require.Equal(t, c.want, describe(keys))
		require.Contains(t, strings.Join(keys.Notes, "\n"), c.note)
	}
}

func TestDoubtfulFilesAreRefusedWithLineAndCause(t *testing.T) {
	for _, c := range []struct{ content, args, want string }{
		{"", "", "no keys"},
		{"\n \n", "-columns 1", "no keys"},
		{"id,x\n", "-columns id", "no keys"},
		{"1\n2\n", "-skip 9", "no keys"},
		{"1\n\n2\nN/A\n4\n", "", `line 4: "N/A" is not a number`},
		{"1O\n2\n3\n", "", `line 1: "1O" is not a number`},
		{"null\n2\n3\n", "", `line 1: "null" is not a number`},
		{"1\nNaN\n3\n", "", `line 2: "NaN" is not an integer`},
		{"1\n1.23457E+15\n3\n", "", "line 2: \"1.23457E+15\" looks like an integer that a spreadsheet has rounded"},
		{"9007199254740993\n0.5\n", "", "would be rounded"},
		{"1\n18446744073709551616\n", "", "line 2: \"18446744073709551616\" does not fit"},
		{"-1\n18446744073709551615\n", "", "line 2: \"18446744073709551615\" does not fit"},
		{"1\n-1\n", "-type uint", `line 2: "-1" does not fit`},
		{"7\n007\n", "", "leading zeros"},
		{"5\n1.234\n", "", `line 2: "1.234" could have a fraction or grouped thousands`},
		{"1,5\n2,25\n", "", "two columns"},
		{"name\nbob\n", "", `line 1: "name" could be a heading`},
		{"Our customers\n\nann\nbob\n", "", "-skip 1"},
		{"a\ncaf\xe9\n", "", "line 2: \"caf\\xe9\" is not UTF-8"},
		{"id,x\n1,a\n2,b\n", "", "choose the key's with -columns"},
		{"id,x\n1,a\n,b\n3,c\n", "-columns id", "line 3, column 1"},
		{"id,x\n1,a\n2\n3,c\n", "-columns x", "line 3: \"2\" has no column 2"},
		{"id,x\n1,a\n2,b,c\n3,d\n", "-columns x", "line 3: has 3 columns"},
		{"id,x\n1,a\n2,\"b\n3,c\n", "-columns x", "line 3: the quote"},
		{"id,x\n1,a\nid,x\n3,c\n", "-columns x", "line 3: repeats the header"},
		{"k,n\na,1\nb,2\nTotal,3\n", "-columns n", "line 4: \"Total,3\" looks like a row of totals"},
		{"id,x\n1,a\n", "-columns y", `no header names "y": line 1 is "id,x"`},
		{"x,x\n1,a\n", "-columns x", "both named"},
		{"id,x\n1,a\n", "-columns 3", "numbered 1 to 2"},
		{"1\n", "-type int,int", "2 types"},
		{"1\n", "-type text", "want uint64"},
		{"1\n", "-skip -1", "0 or more"},
		{"1\n", "-comments no", "want skip or keep"},
		{"a\nb\x00c\n", "", "line 2: holds a zero byte"},
		{"PK\x03\x04....", "", "Excel"},
		{gzipped(strings.Repeat("12345\n", 99))[:30], "", "cut short"},
		{sosd[uint64](3, 1, 2), "", "cut short"},
		{sosd[uint64](math.MaxUint32, 1), "", "cut short"},
		{sosd[uint64](1, 1, 2), "", "goes on past"},
	} {
		_, err := read(c.content, c.args)
		require.ErrorContains(t, err, c.want, "%q", c.content)
	}
}

func TestHalfOfAWideSOSDFileIsNotANarrowOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "books_uint64")
	require.NoError(t, os.WriteFile(path, []byte(sosd[uint64](4, 1, 2)), 0o600))
	_, err := (&Options{Path: path}).Read(nil)
	require.ErrorContains(t, err, "cut short")
}

// endless is a line that never ends.
type endless struct{ served int }

func (e *endless) Read(p []byte) (int, error) {
	e.served += len(p)
	return copy(p, bytes.Repeat([]byte("7"), len(p))), nil
}

func TestLongLineIsRefusedAtOnce(t *testing.T) {
	src := new(endless)
	_, err := readFrom(io.MultiReader(strings.NewReader("1\n"), src), "")
	require.ErrorContains(t, err, "line 2: longer than the limit of 1 MiB")
	require.LessOrEqual(t, src.served, 3*maxLineBytes)

	keys, err := read(strings.Repeat("x", maxLineBytes)+"\r\n", "")
	require.NoError(t, err)
	require.Len(t, keys.Columns[0].Strings[0], maxLineBytes)
}

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[ab][a,;"\n é]{0,5}`)
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, 3, 3), 1, 20).Draw(t, "rows")
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rapid.SampledFrom([]rune{',', ';'}).Draw(t, "comma")
		require.NoError(t, w.WriteAll(rows))
		keys, err := read(file.String(), "-columns all -type string -skip 0 -separator "+string(w.Comma))
		require.NoError(t, err)
		require.Equal(t, rows, keys.Rows())
	})
}

func TestRowsAndJoinedSortAsTheKeysDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		floats := rapid.SampledFrom([]float64{math.NaN(), math.Inf(-1), -2, math.Copysign(0, -1), 0, 1e-300, 3})
		keys := Keys{Columns: []Column{
			{Type: String, Strings: rapid.SliceOfN(rapid.StringMatching(`[\x00\x01a]{0,2}`), 2, 2).Draw(t, "strings")},
			{Type: Float, Floats: rapid.SliceOfN(floats, 2, 2).Draw(t, "floats")},
			{Type: Int, Ints: rapid.SliceOfN(rapid.Int64(), 2, 2).Draw(t, "ints")},
			{Type: Uint, Uints: rapid.SliceOfN(rapid.Uint64(), 2, 2).Draw(t, "uints")},
		}[rapid.IntRange(0, 3).Draw(t, "first"):]}
		rows, joined := keys.Rows(), keys.Joined()
		require.Equal(t, keys.compare(0, 1), slices.Compare(rows[0], rows[1]))
		require.Equal(t, keys.compare(0, 1), strings.Compare(joined[0], joined[1]))
	})
}

func FuzzRead(f *testing.F) {
	f.Add("Title\n\nid;x\n1;\"a\nb\"\n2,5;c\n", "-columns all")
	f.Add("# c\n1,000\n-\n", "")
	f.Add("# a,b\n#1,\"\n1.10,192.168.100.200\n", "-columns b -comments skip")
	f.Add("a,b\n\"", "-columns b -skip 1")
	f.Fuzz(func(t *testing.T, content, args string) {
		if strings.Contains(args, "keys") {
			t.Skip("would name a file")
		}
		if keys, err := read(content, args); err == nil {
			require.NotEmpty(t, keys.Distinct())
			require.Len(t, keys.Rows(), keys.Len())
		}
	})
}
