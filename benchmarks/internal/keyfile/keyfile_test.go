package keyfile

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"flag"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func read(content, args string, more ...string) (*Keys, error) {
	fs := flag.NewFlagSet("", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	options := Flags(fs)
	if err := fs.Parse(append(strings.Fields("-keys - "+args), more...)); err != nil {
		return nil, err
	}
	if err := options.Validate(); err != nil {
		return nil, err
	}
	return options.Read(strings.NewReader(content))
}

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

func sosd[K uint32 | uint64](count uint64, keys ...K) string {
	b, _ := binary.Append(binary.LittleEndian.AppendUint64(nil, count), binary.LittleEndian, keys)
	return string(b)
}

func TestEveryFormOfAListGivesTheSameKeys(t *testing.T) {
	const clean = "30\n1000\n2000000\n7\n"
	utf16, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"clean":             clean,
		"no last newline":   strings.TrimSpace(clean),
		"BOM":               "\ufeff" + clean,
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16BE":          utf16,
		"gzip":              gzipped(clean),
		"header":            "node\n" + clean,
		"title and header":  "2024 export, all rows\n\nid\n" + clean,
		"comments":          "# a\n#b, \"c\n" + clean + "#d\n",
		"blank rows":        "\n30\n\n1000\n \n2000000\n7\n\n",
		"spaces":            " 30\n1000 \n\t2000000\n\u00a07\n",
		"quotes":            "\"30\"\n\"1000\"\n\"2000000\"\n\" 7\"\n",
		"padded with cells": "id;;\n30;;\n;;\n1000;;\n2000000;;\n7;;\n",
		"trailing commas":   strings.ReplaceAll(clean, "\n", ",\n"),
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
	for _, c := range []struct{ content, args, want, note string }{
		{"0\n18446744073709551615\n", "", "uint64 0 18446744073709551615", ""},
		{"1.5\nNaN\n-2e3\n7\n", "", "float64 1.5 NaN -2000 7", ""},
		{"1.50\n2.25\n", "", "float64 1.5 2.25", ""},
		{"1.2\n1.10\n", "-type string", `string "1.2" "1.10"`, ""},
		{"+44\n007\n", "-type uint", "uint64 44 7", ""},
		{"name\nbob\n", "-skip 0", `string "name" "bob"`, ""},
		{"name\nbob\n", "-columns name", `string "bob"`, ""},
		{"a \n\"c,\"\"d\"\n\"e\nf\n", "", `string "a" "c,\"d" "\"e" "f"`, "spaces"},
		{"\"a\"\n \n\xff\n", "-separator none -type string", `string "\"a\"" " " "\xff"`, ""},
		{"seen\n192.168.100.200\n10.0.0.1\n", "", `string "192.168.100.200" "10.0.0.1"`, "skipped"},
		{"red\n#ff0000\nblue\n", "", `string "red" "#ff0000" "blue"`, "-comments skip"},
		{"a;\"b;\"\"\nc\"\n", "-columns 2 -skip 0", `string "b;\"\nc"`, ""},
		{"a:1\nb:2\n", "-separator : -columns 2,1 -type int,string", `(int64, string) (1, "a") (2, "b")`, ""},
		{"5\" nail\t\t1\nbolt\t\t2\n", "-columns 1,2", `(string, string) ("5\" nail", "") ("bolt", "")`, ""},
		{"x,P1\nx,P2\nx,P3\nx,4\nx,5\nx,6\nx,7\n", "-columns 2", `string "P1" "P2" "P3" "4" "5" "6" "7"`, "first key"},
		{"AD\t\tx\nAR\tb\t\n", "", `string "AD\t\tx" "AR\tb\t"`, "whole line"},
	} {
		keys, err := read(c.content, c.args)
		require.NoError(t, err, c.content)
		require.Equal(t, c.want, describe(keys))
		require.Contains(t, strings.Join(keys.Notes, "\n"), c.note)
	}
}

func TestDoubtfulFilesAreRefusedWithLineAndCause(t *testing.T) {
	for _, c := range []struct{ content, args, want string }{
		{"1\n", "-type uint8", "-type: want"},
		{"1\n", "-separator ab", "-separator: want"},
		{"\n \n", "", "no keys"},
		{"1.2\n1.9\n1.10\n1.11\n", "", `line 3: "1.10" could be a number or a version: give -type`},
		{"+4412345\n+4412346\n", "", `line 1: "+4412345" could be text, several columns or a number: give -type`},
		{"7\n007\n", "", `line 2: "007" could be text`},
		{"1,000\n2,000\n", "", `line 1: "1,000" could be text`},
		{"5\n1.234\n", "", `line 2: "1.234" could have a fraction or grouped thousands`},
		{"1\n1.23457E+15\n3\n", "", `line 2: "1.23457E+15" could be a float`},
		{"0.5\n1e-400\n1e-500\n", "", `line 3: "1e-500" is the same float64`},
		{"1\n\n2\n#N/A\n4\n", "", `line 4: "#N/A" is not a number`},
		{"null\n2\n3\n", "", `line 1: "null" is not a number`},
		{"-1\n18446744073709551615\n", "", `line 2: "18446744073709551615" is not a plain int64 (value out of range)`},
		{"name\nbob\n", "", `line 1, "name", could be a heading`},
		{"Our customers\n\nann\nbob\n", "", "-skip"},
		{"a\ncaf\xe9\n", "", `line 2: "caf\xe9" is not UTF-8`},
		{"id,x\n1,a\n2,b\n", "", "-columns"},
		{"id,n\n1,about 5\n2,6\n3,7\n", "-columns all", `line 2, column 2: "about 5" is not a number`},
		{"id,x\n1,a\n2\n3,c\n", "-columns x", `line 3, "2", has no column 2`},
		{"id,x\n1,a,b\n2,b\n3,d\n", "-columns x", "line 2, \"1,a,b\", has more"},
		{"id,x\n1,a\n2,\"b\n3,c\n", "-columns x", "line 3"},
		{"id,x\n1,a\nid,x\n3,c\n", "-columns x", "repeats the header"},
		{"k,n\na,1\nb,2\nTotal,3\n", "-columns n", "row of totals"},
		{"id,x\n1,a\n", "-columns y", `no header names "y"`},
		{"id,x\n1,a\n", "-columns 3", "numbered 1 to 2"},
		{"a\nb\x00c\n", "", "line 2 holds a zero byte"},
		{gzipped(strings.Repeat("12345\n", 99))[:30], "", "cut short"},
		{sosd[uint64](math.MaxUint32, 1), "", "cut short"},
		{sosd[uint64](1, 1, 2), "", "goes on past"},
	} {
		_, err := read(c.content, c.args)
		assert.ErrorContains(t, err, c.want, "%.80q", c.content)
	}
}

func TestHalfOfAWideSOSDFileIsNotANarrowOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "books_uint64")
	require.NoError(t, os.WriteFile(path, []byte(sosd[uint64](4, 1, 2)), 0o600))
	_, err := read("", "", "-keys", path)
	require.ErrorContains(t, err, "cut short")
}

func TestDistinctKeysAreInOrder(t *testing.T) {
	keys, err := read("ab,-1,0\na,2,0\na,-3,0.5\na,-3,-2\na,-3,NaN\na,2,-0\n", "-columns all -skip 0 -type string,int,float")
	require.NoError(t, err)
	assert.Equal(t, `(string, int64, float64) ("a", -3, NaN) ("a", -3, -2) ("a", -3, 0.5) ("a", 2, 0) ("ab", -1, 0)`, describe(keys.Distinct()))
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
			require.NotEmpty(t, keys.Distinct().Format(0))
		}
	})
}
