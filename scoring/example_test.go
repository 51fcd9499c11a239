package scoring_test

import (
	"fmt"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/scoring"
)

func ExampleRate() {
	result := chat.Result(chat.ToolCall{Name: "shell"}, `Traceback (most recent call last):
  File "cart.py", line 9, in total
KeyError: 'sku'`)

	score := scoring.Rate(scoring.Item{Message: result}, scoring.DefaultRules())
	reason, _ := score.Reason(scoring.RuleError)
	fmt.Println(score.Value, reason.Line)
	// Output: 0.8 KeyError: 'sku'
}

// A rule of your own is appended to the defaults.
func ExampleRule() {
	rules := append(scoring.DefaultRules(), scoring.Rule{
		Name:   "refund",
		Weight: 0.4,
		Match: func(item scoring.Item) (string, bool) {
			for line := range strings.Lines(item.Message.Text()) {
				if strings.Contains(line, "refund") {
					return strings.TrimSpace(line), true
				}
			}
			return "", false
		},
	})

	fmt.Println(scoring.Rate(scoring.Item{Message: chat.User("Hello.\nI was promised a refund.")}, rules))
	// Output: {0.9 [{refund 0.4 I was promised a refund.}]}
}
