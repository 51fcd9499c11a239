package digest_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/contextmgr/internal/digest"
	"github.com/winnow/winnow/tokens"
)

func call(age int, tool, arguments, output string) digest.Step {
	return digest.Step{Kind: digest.Call, Name: tool, Age: age, Score: 0.5, Texts: []digest.Text{
		{Arguments: true, Full: arguments}, {Full: output, Handle: fmt.Sprint("h", age)},
	}}
}

func build(maxTokens int, steps ...digest.Step) string {
	return digest.Build(digest.Input{Counter: tokens.O200k(), MaxTokens: maxTokens, Steps: steps}).Text
}

func TestAPassageIsQuotedExactlyWithItsLineNumber(t *testing.T) {
	text := build(500, call(1, "view", `{"path":"a.go"}`, "    41\tif err := save(order); err != nil {\n    42\t}\n    43\t\n    44\treturn order.Total(), nil\n"))
	assert.Contains(t, text, "- view a.go [h1]\n```tool output\n…41\nif err := save(order); err != nil {\n}\n\nreturn order.Total(), nil\n```")
}

func TestNoLineIsShownTwice(t *testing.T) {
	const repeated, visible = "const retryLimit = 3 // per request", "const timeoutSeconds = 30"
	recent := call(0, "view", `{"path":"a.go"}`, visible)
	recent.InView, recent.Texts[0].Shown, recent.Texts[1].Shown = true, recent.Texts[0].Full, visible

	text := build(500, call(2, "view", `{"path":"a.go"}`, repeated+"\n"+visible), call(1, "view", `{"path":"a.go"}`, repeated), recent)

	assert.Equal(t, 1, strings.Count(text, repeated))
	assert.NotContains(t, text, "timeoutSeconds")
}

func TestALongPathIsWrittenOutOnce(t *testing.T) {
	const arguments = `{"path":"/srv/checkout/services/billing/invoice.go"}`
	text := build(500, call(2, "view", arguments, ""), call(1, "lint", arguments, ""))
	assert.Contains(t, text, "- view /srv/checkout/services/billing/invoice.go [h2]\n- lint …/billing/invoice.go [h1]")
}

func TestNamesOutliveTheirLines(t *testing.T) {
	var output strings.Builder
	for i := range 200 {
		fmt.Fprintf(&output, "this row of the report, like the one before it, says nothing of note at all %d\n", i)
	}
	output.WriteString("and after a long and winding sentence the last row mentions /etc/app/flags.yaml and ORD-20931 and maxRetries\n")
	text := build(400, call(1, "report", `{}`, output.String()))
	assert.Contains(t, text, "symbols: maxRetries\npaths: /etc/app/flags.yaml\nids: ORD-20931\n")
}

func TestAKeyLineSurvivesAnyAge(t *testing.T) {
	failure := call(999, "make", `{}`, "cc -o app main.c\nld: undefined symbol: frob")
	failure.Failed, failure.KeyLine = true, "ld: undefined symbol: frob"
	steps := []digest.Step{failure}
	for age := 998; age > 0; age-- {
		steps = append(steps, call(age, "view", `{}`, strings.Repeat(fmt.Sprintln("one more ordinary line", age), 60)))
	}
	assert.Regexp(t, "- make +\\[h999\\] failed\n```tool output\nld: undefined symbol: frob\n```", build(1000, steps...))
}

func FuzzBuildFitsAndIsDeterministic(f *testing.F) {
	f.Add(`{"path":"a/b.go","old":"x\ny","n":[1,{"id":2}]}`, "  1\tpackage b\n```\n"+strings.Repeat("語", 300), 200)
	f.Add(`[]`, `[{"id":1,"title":"t","body":"a\nb"}]`, 90)
	f.Add(`"bare"`, "", 0)
	f.Fuzz(func(t *testing.T, arguments, output string, maxTokens int) {
		if !utf8.ValidString(arguments) || !utf8.ValidString(output) {
			t.Skip("repair comes first")
		}
		maxTokens %= 2000
		steps := []digest.Step{{Kind: digest.User, Age: 2, Texts: []digest.Text{{Full: output}}}, call(1, "tool", arguments, output)}
		text := build(maxTokens, steps...)
		require.LessOrEqual(t, tokens.O200k().Count(text), max(maxTokens, 0))
		require.True(t, utf8.ValidString(text))
		require.Equal(t, text, build(maxTokens, steps...))
	})
}
