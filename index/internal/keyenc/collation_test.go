package keyenc

import (
	"bytes"
	"cmp"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/collate"
	"pgregory.net/rapid"
)

// The orders below are those of Unicode's CLDR 48, as ICU 78 gives them.

// checkOrder checks that each of the tags sorts the words as they are listed.
func checkOrder(t *testing.T, tags, words string) {
	t.Helper()
	sorted := strings.Fields(words)
	for tag := range strings.FieldsSeq(tags) {
		c, err := newCollation(tag)
		require.NoError(t, err)
		for i := 1; i < len(sorted); i++ {
			assert.Negative(t, bytes.Compare(c.append(nil, sorted[i-1]), c.append(nil, sorted[i])),
				"collate=%s: %s before %s", tag, sorted[i-1], sorted[i])
		}
	}
}

func TestLocalesThatBorrowATable(t *testing.T) {
	checkOrder(t, "nb no nn nb-NO no_NO nb-Latn-SJ nob nor no-bok nb-u-kn nb-x-own", "a z æ ø å")
	checkOrder(t, "bs bs-BA bs-Latn sr-Latn sr-Latn-RS sh hbs sr-ME", "cz ča ća dz dža đa lz lja nz nja sz ša")
	checkOrder(t, "gl gl-ES", "nz ña o")
	checkOrder(t, "ceb", "nz ña nga o")
	checkOrder(t, "fy", "ia yb ic j")
	checkOrder(t, "fa-AF prs", "آی آئ")
	checkOrder(t, "gom", "ं ँ")
	checkOrder(t, "fi-u-co-trad sv-u-co-trad sv-FI-u-co-trad", "va wb vc")
	checkOrder(t, "zh-Hant zh-TW zh-HK yue yue-HK zh-u-co-stroke zh-CN-u-co-stroke yue-Hans-u-co-stroke", "一 人 中 阿")
}

func TestOtherLocalesKeepTheirTables(t *testing.T) {
	checkOrder(t, "en de und sr bs-Cyrl tlh x-own", "a å ća cz ña nz ø z")
	checkOrder(t, "sv fi sv-u-co-standard fi-u-co-standard sv-u-co-reformed", "va vc wb z å ä ö")
	checkOrder(t, "de-u-co-phonebk de-DE-1996-u-co-phonebk-kn", "ad äa af")
	checkOrder(t, "en-US-u-va-posix en-US-posix", "A Z a z")
	for _, tag := range collate.Supported() {
		l, err := parseLocale(tag.String())
		if name := tag.String(); err == nil && borrowedTables[name] == "" && name != "nb" && tag.TypeForKey("co") != standardType {
			assert.Equal(t, name, l.table.String())
		}
	}
}

func TestOptionsWithAndWithoutAValue(t *testing.T) {
	checkOrder(t, "en-u-kn en-u-kn-true en-u-kn-yes EN_u_KN en-u-kb-kn en-u-kn-ks-level2 nb-u-kn-x-own", "v2 v10")
	checkOrder(t, "en en-u-kn-false en-x-u-kn kn", "v10 v2")
	checkOrder(t, "en-u-kb en-u-kb-true en-u-kb-kn fr-CA fr-CA-u-kn", "cote côte coté côté")
	checkOrder(t, "fr fr-CA-u-kb-false", "cote coté côte côté")
	checkOrder(t, "en-u-ka-shifted-ks-level4 en-u-ka-shifted-ks-identic", "a_b a-b ab a_B aB")
	checkOrder(t, "en-u-ka-shifted th", "ab a-c ad")
	checkOrder(t, "en th-u-ka-noignore", "a-c ab ad")

	// Strings that a strength ranks equal fall back on their bytes.
	checkOrder(t, "en-u-ks-level1 en-u-ks-primary", "A a Á á b")
	checkOrder(t, "en-u-ks-level2", "A a Á á b")
	checkOrder(t, "en en-u-ks-tertiary en-u-kf-lower da-u-kf-false en-u-ca-islamic-civil", "a A á Á b")
}

func TestLanguagesThatPutCapitalsFirst(t *testing.T) {
	checkOrder(t, "da da-DK da-u-kn", "A a Á á AB Ab aB ab Z z Æ æ Ø ø Å AA Aa å aa")
	checkOrder(t, "mt", "A a Ċ ċ C c G g GĦ Għ għ H h")
	checkOrder(t, "da-u-ks-level2", "A a AB Ab Ac")
}

func TestDocumentedOrders(t *testing.T) {
	checkOrder(t, "en", "a å B v10 v2 z")
	checkOrder(t, "nb", "a B v10 v2 z å")
	checkOrder(t, "en-u-kn", "1.5 1.10 a å B v2 v10 z")
	checkOrder(t, "en-u-ks-level1", "áb Ac ad")
	checkOrder(t, "en-u-ks-level2", "AB ab áb")
	checkOrder(t, "ru el zh-Hant", "z я")
}

func TestNumbersSortByValue(t *testing.T) {
	for _, words := range []string{
		"0a 1a",
		"img0.png img1.png img10.png",
		"0 00 0a 00b 01 1 1a 01b 2 010 11",
		"1.0.0 1.0.1 1.0.10 1.2.0 1.10.0",
		"x x- x$ x0 x99999 x½ x² xa",
		"٠a 1 ٢ ३ ４ 𝟝 𝟞 ١٠ 1１ 12",
		"99999999 100000000 999999999 1000000000 18446744073709551616",
		strings.Repeat("9", 999) + " 1" + strings.Repeat("0", 999),
	} {
		checkOrder(t, "en-u-kn sv-u-kn-true ar-u-co-compat-kn", words)
	}
	assert.Equal(t, "৴0 ৴17 ৴242 ৴92101234567890 \xff", string(appendSpellingNumbers(nil, "0 007 ٤٢ 1234567890 \xff")))
}

func TestNumericOrderAgreesWithBigInt(t *testing.T) {
	c, err := newCollation("en-u-kn")
	require.NoError(t, err)
	draw := func(t *rapid.T) (key []byte, value *big.Int, suffix string) {
		digits := rapid.StringMatching(`0{0,3}([019]{1,12}|[0-9]{98,101})`).Draw(t, "digits")
		value, _ = new(big.Int).SetString(digits, 10)
		suffix = rapid.StringMatching(`[ab]?`).Draw(t, "suffix")
		zero := rapid.SampledFrom([]rune("0٠۰०０𝟎𝟘")).Draw(t, "zero")
		return c.append(nil, "v"+strings.Map(func(r rune) rune { return r - '0' + zero }, digits)+suffix), value, suffix
	}
	rapid.Check(t, func(t *rapid.T) {
		keyA, a, suffixA := draw(t)
		keyB, b, suffixB := draw(t)
		if want := cmp.Or(a.Cmp(b), cmp.Compare(suffixA, suffixB)); want != 0 {
			require.Equal(t, want, bytes.Compare(keyA, keyB))
		}
	})
}

// FuzzCollation checks that a column of any tag that parses gives back any text.
func FuzzCollation(f *testing.F) {
	f.Add("nb-u-kn", "007\xff٠")
	f.Add("x-u-co", "\u0301")
	f.Fuzz(func(t *testing.T, tag, text string) {
		if c, err := newCollation(tag); err == nil {
			_, rest, _ := cutEscaped(string(c.append(nil, text)), ascending)
			decoded, _, ok := cutString(rest, ascending)
			require.True(t, ok)
			require.Equal(t, text, decoded)
		}
	})
}
