package index

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/keyenc"
)

// collationRefusal is the error for a key with that tag. Open cannot be given a type that is made at run time.
func collationRefusal(tag string) error {
	_, err := keyenc.ForType(reflect.StructOf([]reflect.StructField{
		{Name: "Word", Type: reflect.TypeFor[string](), Tag: reflect.StructTag(`index:"collate=` + tag + `"`)},
	}))
	return err
}

func TestEveryTagWithAWrongOrderIsRefused(t *testing.T) {
	for tag := range strings.FieldsSeq(`
		ar bo dz et haw hy ja km lv my or pa ta te uk wae zh de-AT-u-co-phonebk
		blo br chr dsb ff-Adlm hsb kk-Arab ku lkt smn tk ug uz wo yi
		ar-EG ja_JP UK zh-CN zh-Hans-HK zh-u-kn cmn yue-CN yue-Hans kk-CN uz-Cyrl ji kmr lvs jpn uk-u-co-standard
		bn-u-co-trad es-u-co-trad kn-u-co-trad vi-u-co-trad ja-u-co-unihan zh-u-co-unihan si-u-co-dict ko-u-co-searchjl
		zh-u-co-zhuyin zh-TW-u-co-pinyin zh-TW-u-co-standard en-u-co-emoji und-u-co-search nb-u-co-phonebk de-u-co-phonebok de-u-co
		en-u-kf-upper da-u-kf-upper en-u-kf en-u-kr-grek-latn en-u-kv-symbol en-u-kc en-u-kc-true-ks-level1 en-u-kk en-u-vt-0041
		en-u-kn-ture en-u-kb-flase en-u-ka-shift en-u-ks-level5 en-u-ks en-u-nk en-u-numeric en-u-kn-true-false
		en-u-kn-false-kn de-u-va-posix en-US-u-va-posx`) {
		require.ErrorContains(t, collationRefusal(tag), "collate="+tag, "a tag was accepted")
	}
}

func TestEveryTagWithARightOrderIsAccepted(t *testing.T) {
	for tag := range strings.FieldsSeq(`
		af am az be bg bs bs-Cyrl ca ceb cs cy da de ee el en eo es fa fa-AF ff fi fil fr fr-CA fy ga gl ha he hi hr hu id ig
		is it ka kk kl ko kok ky lb lij ln lo lt mk ml mn mr ms mt ne nl nso om pl pt ro ru sa se sk sl sq sr sr-Latn st sv sw
		tn to tr ur vi xh yo zh-Hant zu as bn fo gu kn nb nn ps si th und eu de-AT zh-TW yue
		ar-u-co-compat en-US-u-va-posix fi-u-co-trad ko-u-co-unihan ln-u-co-phonetic sv-u-co-trad zh-u-co-stroke
		de-u-co-phonebk-kn de-CH-u-co-phonebk es-u-co-standard en-u-kn-false en-u-kf-lower th-u-nu-thai-ca-buddhist en-x-u-kf-upper`) {
		require.NoError(t, collationRefusal(tag))
	}
}

type capitalsFirst struct {
	Word string `index:"collate=en-u-kf-upper"`
}

func TestRefusedTagNamesTheWaysOut(t *testing.T) {
	type uzbek struct {
		Word string `index:"collate=uz"`
	}
	type misspelt struct {
		Words []string `index:"desc,collate=en-u-kn-ture"`
	}
	for cause, err := range map[string]error{
		"kf can be false or lower, but not upper": keyRefusal[capitalsFirst](),
		"the tables lack the right order for uz":  keyRefusal[uzbek](),
		"kn can be false or true, but not ture":   keyRefusal[misspelt](),
	} {
		for _, want := range []string{cause, "field Word", "Options.KeyCodec", "NewFunc", "collate=und", "sort key"} {
			require.ErrorContains(t, err, want)
		}
	}
	require.Less(t, len(collationRefusal(strings.Repeat("x", mib)).Error()), 1000)
}

func TestReleasedFileWithARefusedTag(t *testing.T) {
	type english struct {
		Word string `index:"collate=en"`
	}
	requireKeptFile(t, "refused-collation", mustOpen(t, Options[english, int]{MemoryBudget: mib}),
		english{"a"}, english{"A"}, english{"b"}, english{"B"})

	compared := NewFunc[capitalsFirst, int](func(a, b capitalsFirst) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Word), strings.ToLower(b.Word)), cmp.Compare(a.Word, b.Word))
	})
	require.NoError(t, compared.Load("testdata/v1/refused-collation.fpb"))
	require.Equal(t, []int{1, 0, 3, 2}, slices.Collect(compared.Values()))

	coded := mustOpen(t, Options[capitalsFirst, int]{MemoryBudget: mib, KeyCodec: keysAsJSON[capitalsFirst]{}})
	require.NoError(t, coded.Load("testdata/v1/refused-collation.fpb"))
	require.Equal(t, []int{1, 3, 0, 2}, slices.Collect(coded.Values()))
}
