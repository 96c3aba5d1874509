package keyfile

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// A reading is a file, its flags, the keys that it gives and a part of its notes.
type reading struct{ content, args, want, note string }

func checkReadings(t *testing.T, readings []reading) {
	t.Helper()
	for _, c := range readings {
		if keys, err := read(c.content, c.args); assert.NoError(t, err, "%q %s", c.content, c.args) {
			assert.Equal(t, c.want, describe(keys), "%q %s", c.content, c.args)
			assert.Contains(t, strings.Join(keys.Notes, "\n"), c.note, "%q %s", c.content, c.args)
		}
	}
}

func checkRefusals(t *testing.T, causeOf map[string]string) {
	t.Helper()
	for content, cause := range causeOf {
		_, err := read(content, "")
		assert.ErrorContains(t, err, cause, "%q", content)
	}
}

func TestCommentsAreSkippedWithOneNote(t *testing.T) {
	files := []reading{
		{content: "30\n10\n20\n", want: "uint64 30 10 20"},
		{content: "id\n30\n10\n", args: "-columns id", want: "uint64 30 10"},
		{content: "id,town\n3,Deal\n1,Rye\n", args: "-columns town,id", want: `(string, uint64) ("Deal", 3) ("Rye", 1)`},
		{content: "name\tcity\nann\tDeal\nbob\tRye\n", args: "-columns name", want: `string "ann" "bob"`},
	}
	comment := rapid.SampledFrom([]string{"#", "####", "# a note", "  # one, two", "# a\tb", `# 1,"open`, "#made by export", "## x;y;z"})
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SampledFrom(files).Draw(t, "file")
		var content strings.Builder
		total := 0
		for line := range strings.SplitSeq(file.content, "\n") {
			n := rapid.SampledFrom([]int{0, 0, 1, 21, 250}).Draw(t, "comments")
			content.WriteString(strings.Repeat(comment.Draw(t, "comment")+"\n", n) + line + "\n")
			total += n
		}
		keys, err := read(content.String(), file.args)
		require.NoError(t, err)
		require.Equal(t, file.want, describe(keys))
		if total > 0 {
			require.Len(t, keys.Notes, 1)
			require.Contains(t, keys.Notes[0], fmt.Sprintf("%d line(s) that start with #", total))
		}
	})
}

func TestLinesThatStartWithAHash(t *testing.T) {
	many := strings.Repeat("#note\n", 30)
	checkReadings(t, []reading{
		{"#ff0000\nred\nblue\n", "", `string "#ff0000" "red" "blue"`, "first key"},
		{"red\n#ff0000\nblue\n", "", `string "red" "#ff0000" "blue"`, "-comments skip"},
		{"#ff0000\n#00ff00\n", "", `string "#ff0000" "#00ff00"`, ""},
		{"7\n#a\n#b\n#c\n#d\n#e\n#f\n", "", `string "7" "#a" "#b" "#c" "#d" "#e" "#f"`, ""},
		{"rgb(1,2,3)\n#fff\nrgb(4,5,6)\n", "", `string "rgb(1,2,3)" "#fff" "rgb(4,5,6)"`, ""},
		{"hex,name\n#f00,red\n# dark\n#000,black\n", "-columns hex", `string "#f00" "#000"`, "line 3"},
		{"#,name\n1,ann\n2,bob\n", "-columns name", `string "ann" "bob"`, ""},
		{"# v2\n# id,town\n1,Deal\n2,Rye\n", "-columns town,id", `(string, uint64) ("Deal", 1) ("Rye", 2)`, ""},
		{"k,n\n\"a\n# b\",1\nc,2\n", "-columns k", `string "a\n# b" "c"`, ""},
		{"1,a\n#2,b\n3,c\n", "-columns 2", `string "a" "c"`, "-comments keep"},
		{many + "1\n#2\n3\n", "", "uint64 1 3", "31 line(s)"},
		{many + "a,1\nb,2\n", "", `string "a,1" "b,2"`, "30 line(s)"},
		{many + "name\nann\n", "-columns name", `string "ann"`, ""},
		{many + "1\n#2\n3\n", "-type string", `string "1" "#2" "3"`, "30 line(s)"},
		{"id\n1\n# c\n2\n", "-skip 1", "uint64 1 2", "line 3"},
		{"# c\nann\n#bob\n", "-comments skip", `string "ann"`, "2 line(s)"},
		{"# c,0\n1,a\n2,b\n", "-comments keep -columns 1 -type string", `string "# c" "1" "2"`, ""},
		{"# c\n1\n", "-separator none -type string", `string "# c" "1"`, ""},
	})
	checkRefusals(t, map[string]string{
		"1\n#N/A\n3\n":       `line 2: "#N/A" is not a number`,
		"# c\n1\nx\n3\n4\n":  `line 3: "x" is not a number`,
		"# people\nann\nbob": "could be a heading or a key",
	})
}

func TestAddressesAreNotNumbers(t *testing.T) {
	checkReadings(t, []reading{
		{"192.168.100.200\n172.217.169.110\n", "", `string "192.168.100.200" "172.217.169.110"`, "-type int64"},
		{"192.168.100.200\n172.217.169.110\n8.8.8.8\n", "", `string "192.168.100.200" "172.217.169.110" "8.8.8.8"`, ""},
		{"192.168.100.200\n::1\n", "", `string "192.168.100.200" "::1"`, ""},
		{"192.168.001.010\n192.168.001.011\n", "", `string "192.168.001.010" "192.168.001.011"`, ""},
		{"ip,n\n10.100.100.100,1\n", "-columns all", `(string, uint64) ("10.100.100.100", 1)`, ""},
		{"192.168.100.200\n", "-type int64", "int64 192168100200", ""},
		{"1.100.200.100\n2.500.000\n", "", "uint64 1100200100 2500000", "thousands"},
		{"1.000.000.000\n2.000.000.000\n", "", "uint64 1000000000 2000000000", "thousands"},
	})
	checkRefusals(t, map[string]string{"7\n1.100.200.100\n": `line 2: "1.100.200.100" could be an IP address`})
}

func TestGroupedThousandsGetANote(t *testing.T) {
	checkReadings(t, []reading{
		{"1 100\n2 200\n", "", "uint64 1100 2200", "read as 1100, with grouped thousands; if it is several columns, give -separator ' ' and -columns"},
		{"1,100,200\n2,150,250\n", "", "uint64 1100200 2150250", "-separator ',' and -columns"},
		{"5\n-1,100.5\n", "", "float64 5 -1100.5", `line 2: "-1,100.5" is read as -1100.5`},
		{"1'100\n", "", "uint64 1100", "-type string"},
		{"1,100,200\n2,150,250\n", "-separator , -columns 1,3", "(uint64, uint64) (1, 200) (2, 250)", ""},
	})
	keys, err := (&Options{Path: "-", Separator: " ", Columns: "all"}).Read(strings.NewReader("1 100\n2 200\n"))
	require.NoError(t, err)
	assert.Equal(t, "(uint64, uint64) (1, 100) (2, 200)", describe(keys))

	keys, err = read("1000.5\n.25\n-2.5e10\n", "")
	require.NoError(t, err)
	assert.Empty(t, keys.Notes)
}

func TestCellsThatDifferAreNotMerged(t *testing.T) {
	checkRefusals(t, map[string]string{
		"1.1\n1.10\n": `line 2: "1.10" differs from line 1 only in trailing zeros`,
		"1767607200.123456789\n1767607200.123456790\n": "by less than a float64 can hold: give -type string",
		"0.5\n1e-400\n1e-500\n":                        "by less than a float64 can hold",
		"1.5\n01.5\n":                                  "leading zeros",
		"-7\n-007\n":                                   "leading zeros",
	})
	checkReadings(t, []reading{
		{"1.1\n1.10\n", "-type string", `string "1.1" "1.10"`, ""},
		{"1.1\n1.10\n", "-type float64", "float64 1.1 1.1", "one key"},
		{"9007199254740992\n9007199254740993\n", "-type float64", "float64 9.007199254740992e+15 9.007199254740992e+15", "one key"},
		{"1.10\n1.10\n1.20\n", "", "float64 1.1 1.1 1.2", ""},
		{"0.5\n.5\n+0.5\n5e-1\n2\n2.0\nInf\n+inf\n", "", "float64 0.5 0.5 0.5 0.5 2 2 +Inf +Inf", ""},
	})
}

func TestQuotedLineBreaksWithAnySeparator(t *testing.T) {
	checkReadings(t, []reading{
		{"\"a\nb\"\t1\nc\t2\nd\t3\n", "-columns 1", `string "a\nb" "c" "d"`, ""},
		{"1\t\"a\nb\"\n2\tc\n", "-columns 2", `string "a\nb" "c"`, ""},
		{"x|\"a\nb\"|1\ny|c|2\n", "-columns 2", `string "a\nb" "c"`, ""},
		{"\"first\nname\"\tn\nann\t1\nbob\t2\n", "-columns firstname", `string "ann" "bob"`, ""},
		{"1\t\"a\n2\tb\"\n3\tc\n", "-columns 2", `string "\"a" "b\"" "c"`, ""},
	})
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringMatching(`[ab][a"\n]{0,4}`)
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, 3, 3), 1, 8).Draw(t, "rows")
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rapid.SampledFrom([]rune{'\t', '|'}).Draw(t, "separator")
		require.NoError(t, w.WriteAll(rows))
		keys, err := read(file.String(), "-columns all -type string")
		require.NoError(t, err)
		require.Equal(t, rows, keys.Rows())
	})
}

func TestWordsAboveDatesAndTheLikeAreAHeader(t *testing.T) {
	for _, values := range [][]string{
		{"2026-01-05T10:00:00Z", "2026-01-05T10:00:01.5+01:00"},
		{"2026-01-05 10:00:00 UTC", "2026-01-06 10:00:00 +0100 CET"},
		{"2026-01-05", "2026-01-06", "2026-01-07"},
		{"1/5/2026 9:00 AM", "05.01.2026"},
		{"10:00:00"},
		{"5 January 2026", "Jan 6, 2026", "07-Jan-26"},
		{"10.0.0.1", "fe80::abcd"},
		{"abcdefab-cdef-4abc-8def-abcdefabcdef", "123e4567-e89b-12d3-a456-426614174000"},
	} {
		list := strings.Join(values, "\n")
		table := "x;" + strings.Join(values, "\nx;")
		for content, args := range map[string]string{
			list: "", "created_at\n" + list: "", "Our export\n\nseen\n" + list: "",
			table: "-columns 2", "who;created_at\n" + table: "-columns 2",
		} {
			if keys, err := read(content, args); assert.NoError(t, err, content) {
				assert.True(t, slices.Equal(values, keys.Columns[0].Strings), "%q gives %s", content, describe(keys))
			}
		}
	}
	checkReadings(t, []reading{
		{"never\nsoon\n2026-01-05\n2026-01-06\n", "", `string "never" "soon" "2026-01-05" "2026-01-06"`, ""},
		{"never\n2026-01-05\n", "-skip 0", `string "never" "2026-01-05"`, ""},
	})
}
