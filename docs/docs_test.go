package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// filesEndingIn returns the project's files of one kind, by path.
func filesEndingIn(t *testing.T, suffix string) map[string]string {
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != ".." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, suffix) {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	require.NotEmpty(t, files)
	return files
}

func withoutLayout(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestSnippetsAreExcerptsOfCompiledCode(t *testing.T) {
	var code strings.Builder
	for _, source := range filesEndingIn(t, ".go") {
		code.WriteString(withoutLayout(source))
	}
	snippets := regexp.MustCompile("(?s)```go\n(.*?)```")
	for page, text := range filesEndingIn(t, ".md") {
		for _, match := range snippets.FindAllStringSubmatch(text, -1) {
			require.True(t, strings.Contains(code.String(), withoutLayout(match[1])), "%s:\n%s", page, match[1])
		}
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	links := regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
	for page, text := range filesEndingIn(t, ".md") {
		for _, match := range links.FindAllStringSubmatch(text, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), match[1]))
			require.NoError(t, err, page)
		}
	}
}
