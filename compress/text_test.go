package compress_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/winnow/winnow/compress"
)

// numbered is text as cat -n prints it.
func numbered(text string) string {
	var b strings.Builder
	n := 0
	for line := range strings.Lines(text) {
		n++
		fmt.Fprintf(&b, "%6d\t%s", n, line)
	}
	return b.String()
}

type forbiddenCounter struct{ t *testing.T }

func (c forbiddenCounter) Count(string) int {
	c.t.Error("tokens were counted")
	return 0
}

func TestWithoutATokenLimitNothingIsCounted(t *testing.T) {
	opts := compress.Options{Counter: forbiddenCounter{t}, MaxChars: 300, MaxFieldChars: 300, Limits: compress.SmallLimits()}
	for _, text := range []string{repeat(500, "line #"), marshal(t, []string{repeat(500, "line #")}), article(300)} {
		assert.True(t, compress.Compress(text, opts).Cut)
	}
}

func TestWhatFitsIsUnchanged(t *testing.T) {
	for _, text := range []string{"", " \n", "ok", "bad \xff byte", "{\n  \"a\": 1\n}\n", repeat(20, "line #")} {
		got := compress.Compress(text, compress.Options{MaxTokens: 100, MaxChars: 200, MaxFieldChars: 10, Hint: hint})
		assert.Equal(t, text, got.Text)
		assert.False(t, got.Cut)
	}
}

func TestTextJustOverTheLimitDoesNotGrow(t *testing.T) {
	for _, n := range []int{2, 10, 45, 1000} {
		text := strings.Repeat("word ", n)[:n]
		assert.True(t, checked(t, text, compress.Options{MaxChars: n - 1, Hint: hint}).Cut)
	}
}

func TestASourceFileKeepsItsDeclarationsAsExactLines(t *testing.T) {
	source := numbered("import os\n" + repeat(40, "def step_#(state):\n"+strings.Repeat("    state = advance(state, errors=None)\n", 20)) + "main()\n")
	got := checked(t, source, compress.Options{MaxTokens: 1500, Hint: hint})
	assert.Equal(t, "text", got.Format)
	assert.Equal(t, 40, strings.Count(got.Text, "\tdef step_"))
	assert.True(t, strings.HasPrefix(got.Text, "     1\timport os\n") && strings.HasSuffix(got.Text, "main()\n"))

	kept := 0
	for line := range strings.Lines(got.Text) {
		if !strings.Contains(line, "…") {
			assert.Contains(t, source, line)
			kept++
		}
	}
	assert.Contains(t, got.Text, fmt.Sprintf("\n[… %d lines omitted; %s]\n", strings.Count(source, "\n")-kept, hint))
}

func TestTheMiddleKeepsItsStructure(t *testing.T) {
	for _, line := range []string{"## Installing", "func (s *Server) Close() error {", "  render(props) {", "@@ -10,4 +10,6 @@", "[tool.pytest]", "pkg/other.go:7:match"} {
		filler := repeat(300, "pkg/file.go:#:nothing of note")
		assert.Contains(t, checked(t, filler+line+"\n"+filler, compress.Options{MaxTokens: 300}).Text, "\n"+line+"\n")
	}
}

func TestALogKeepsItsErrorsAndItsEnd(t *testing.T) {
	quiet := repeat(800, "2026-03-01T10:00:00Z INFO request # served")
	log := quiet + repeat(300, "2026-03-01T10:00:01Z ERROR retry # timed out") + quiet +
		"panic: assignment to entry in nil map\n\tcache.go:41\n" + quiet + repeat(300, "2026-03-01T10:00:02Z ERROR retry # timed out") + quiet + "shutting down\n"
	got := checked(t, log, compress.Options{MaxTokens: 500, Hint: hint})
	assert.Equal(t, "log", got.Format)
	for _, want := range []string{"ERROR retry 0 timed out\n", "\npanic: assignment to entry in nil map\n\tcache.go:41\n", "request 799 served\nshutting down\n"} {
		assert.Contains(t, got.Text, want)
	}
}

func TestOneHugeLineKeepsItsStartAndItsEnd(t *testing.T) {
	for _, unit := range []string{"word ", "x", "日本語", `{"a":`} {
		got := checked(t, "START"+strings.Repeat(unit, 200_000/len(unit))+"END", compress.Options{MaxTokens: 500, Hint: hint})
		assert.Regexp(t, `^START.+\[… \d+ characters omitted; recall "3fa9c1d2"\].+END$`, got.Text)
		assert.Greater(t, count(got.Text), 400, "the budget is wasted")
	}
}

func TestMaxCharsCountsCharactersAndNotBytes(t *testing.T) {
	text := strings.Repeat("日本語", 300)
	assert.Equal(t, text, compress.Compress(text, compress.Options{MaxChars: 900}).Text)
	assert.Greater(t, utf8.RuneCountInString(checked(t, text, compress.Options{MaxChars: 600}).Text), 500)
}

func TestAUsersMessageKeepsItsEnds(t *testing.T) {
	long := func(start string) string { return start + strings.Repeat(" and so on", 500) }
	first, last := long("Please review this"), []string{"Rules:", long("1. Keep the API"), "2. No new modules", long("3. Explain")}
	got := checked(t, "\n\n"+first+"\n"+repeat(2000, "error: line # failed")+strings.Join(last, "\n\n")+"\n", compress.Options{MaxTokens: 330, KeepEnds: true, Hint: hint})
	assert.Equal(t, "text", got.Format)
	for _, line := range append(last, first) {
		assert.Contains(t, got.Text, line[:min(len(line), 240)])
	}
}
