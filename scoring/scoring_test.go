package scoring_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/scoring"
)

var (
	shell = chat.ToolCall{ID: "1", Name: "shell"}
	image = chat.Part{Kind: chat.KindMedia, Media: &chat.Media{Type: "image/png", Data: "AAAA"}}
)

func message(role chat.Role, parts ...chat.Part) chat.Message {
	return chat.Message{Role: role, Parts: parts}
}

func calling(name, arguments string) chat.Message {
	return chat.Assistant("", chat.ToolCall{Name: name, Arguments: arguments})
}

func TestDefaultRules(t *testing.T) {
	type lines = map[string]string
	tests := map[string]struct {
		message chat.Message
		value   float64
		reasons lines
	}{
		"plain talk":          {chat.User("What is in the cart?"), 0.5, lines{}},
		"flagged result":      {chat.ErrorResult(shell, errors.New("no seat")), 0.8, lines{"error": "no seat"}},
		"failure in output":   {chat.Result(shell, "Traceback (most recent call last):\n  f()\nKeyError: 1"), 0.8, lines{"error": "KeyError: 1"}},
		"observation as user": {chat.User("OBSERVATION:\nbash: x: command not found"), 0.8, lines{"error": "bash: x: command not found"}},
		"source code":         {chat.Result(shell, "if err != nil {\n\treturn errors.New(\"error: failed\")\n}"), 0.5, lines{}},
		"system prompt":       {chat.System("Error: means that you must stop."), 0.5, lines{}},

		"passing tests":       {chat.Result(shell, "8 passed in 0.2s"), 0.8, lines{"completion": "8 passed in 0.2s"}},
		"passing and failing": {chat.Result(shell, "ok  \ta\t0.1s\nFAIL\tb\t0.1s"), 0.8, lines{"error": "FAIL\tb\t0.1s"}},
		"claim":               {chat.Assistant("Good. The migration is complete. Bye."), 0.8, lines{"completion": "The migration is complete."}},
		"denied claim":        {chat.Assistant("I haven't checked that the tests pass."), 0.5, lines{}},
		"intention":           {chat.Assistant("Let me make sure the tests pass."), 0.5, lines{}},
		"user's demand":       {chat.User("Keep going until all tests pass."), 0.5, lines{}},
		"finishing call":      {calling("final_answer", `{"answer":"42 carts"}`), 0.8, lines{"completion": "42 carts"}},
		"giving up":           {calling("done", `{"success":false}`), 0.5, lines{}},
		"objective reached":   {calling("objectiveStatus", `{"status":"completed","why":"signed in as Ada"}`), 0.8, lines{"completion": "signed in as Ada"}},

		"named plan":    {chat.Assistant("My plan is to split the parser."), 0.7, lines{"planning": "My plan is to split the parser."}},
		"listed steps":  {chat.Assistant("I need to:\n1. Read it\n2. Fix it"), 0.7, lines{"planning": "I need to: 1. Read it"}},
		"thinking tool": {calling("think", `{"thought":"Refund first."}`), 0.7, lines{"planning": "Refund first."}},
		"next step":     {chat.Assistant("Let me read the file."), 0.5, lines{}},
		"recap":         {chat.Assistant("Let me summarise:\n1. Read it\n2. Fixed it"), 0.5, lines{}},
		"phone plan":    {calling("get_data_plan", `{}`), 0.5, lines{}},

		"image":           {message(chat.RoleUser, image), 0.6, lines{"screenshot": ""}},
		"image in result": {message(chat.RoleTool, chat.Part{Kind: chat.KindResult, Result: &chat.ToolResult{Content: []chat.Part{image}}}), 0.6, lines{"screenshot": ""}},
		"sound":           {message(chat.RoleUser, chat.Part{Kind: chat.KindMedia, Media: &chat.Media{Type: "audio/wav"}}), 0.5, lines{}},

		"injected":  {message(chat.RoleUser, chat.Part{Kind: chat.KindText, Text: "Error: recalled", Injected: true}), 0.5, lines{}},
		"reasoning": {message(chat.RoleAssistant, chat.Part{Kind: chat.KindReasoning, Text: "My plan is secret."}), 0.5, lines{}},
		"nil parts": {message(chat.RoleAssistant, chat.Part{Kind: chat.KindCall}, chat.Part{Kind: chat.KindResult}, chat.Part{Kind: chat.KindMedia}), 0.5, lines{}},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			score := scoring.Rate(scoring.Item{Message: tt.message}, scoring.DefaultRules())
			got := lines{}
			for _, reason := range score.Reasons {
				got[reason.Rule] = reason.Line
			}
			assert.Equal(t, tt.reasons, got)
			assert.Equal(t, tt.value, score.Value)
		})
	}
}

func TestAScreenCountsAgainstItsMessage(t *testing.T) {
	score := scoring.Rate(scoring.Item{Message: chat.Result(shell, "<hierarchy/>"), Screen: true}, scoring.DefaultRules())
	assert.Equal(t, 0.4, score.Value)
	_, ok := score.Reason(scoring.RuleScreen)
	assert.True(t, ok)
	_, ok = score.Reason(scoring.RuleError)
	assert.False(t, ok)
}

func TestScoresStayBetweenZeroAndOne(t *testing.T) {
	rate := func(weights ...float64) float64 {
		rules := []scoring.Rule{{Name: "no matcher", Weight: 0.1}}
		for _, weight := range weights {
			rules = append(rules, scoring.Rule{Weight: weight, Match: func(scoring.Item) (string, bool) { return "", true }})
		}
		return scoring.Rate(scoring.Item{}, rules).Value
	}
	assert.Equal(t, 1.0, rate(0.3, 0.3))
	assert.Equal(t, 0.0, rate(-2))
	assert.Equal(t, 0.6, rate(2, -1.9), "only the sum is clamped")
	assert.Equal(t, 0.5, rate(math.NaN(), math.Inf(1), math.Inf(-1)))
}

func BenchmarkRate(b *testing.B) {
	rules := scoring.DefaultRules()
	for name, line := range map[string]string{
		"source":  "\tif err := load(path); err != nil {\n\t\treturn fmt.Errorf(\"load: %w\", err)\n\t}\n",
		"listing": "   120\t    raise ValueError(\"the cart is empty\")\n",
		"log":     "2025-03-01T10:00:02Z INFO served GET /carts/1182 in 12ms\n",
		"prose":   "The cart keeps its items for a week, and then it forgets them: that is by design.\n",
	} {
		text := strings.Repeat(line, 200)
		item := scoring.Item{Message: chat.Result(shell, text)}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				scoring.Rate(item, rules)
			}
		})
	}
}
