package scoring

import (
	"math"

	"github.com/winnow/winnow/chat"
)

// base is the score of a message that no rule matches.
const base = 0.5

// An Item is a message to be rated.
type Item struct {
	Message chat.Message
	// Screen says that the caller recognised a UI dump in the message.
	Screen bool
}

// A Rule adds Weight, which may be negative, to the score of each item that it matches.
type Rule struct {
	Name   string
	Weight float64
	// Match reports whether the rule applies, and may quote the line that shows
	// it. It must depend on the item alone, since scores are remembered, and be
	// safe for concurrent use.
	Match func(Item) (keyLine string, ok bool)
}

// A Reason is a rule that matched.
type Reason struct {
	Rule   string  `json:"rule"`
	Weight float64 `json:"weight"`
	// Line is what to keep if the message cannot be kept whole. It may be empty.
	Line string `json:"line,omitempty"`
}

// A Score is a message's importance, from 0 to 1, and the reasons for it.
type Score struct {
	Value   float64  `json:"value"`
	Reasons []Reason `json:"reasons,omitempty"`
}

// Reason returns the reason that the named rule gave, if it matched.
func (s Score) Reason(rule string) (Reason, bool) {
	for _, reason := range s.Reasons {
		if reason.Rule == rule {
			return reason, true
		}
	}
	return Reason{}, false
}

// Rate scores item by rules, and gives the reasons in the rules' order. It
// skips a rule that has no Match, or whose Weight is not a finite number.
func Rate(item Item, rules []Rule) Score {
	score := Score{Value: base}
	for _, rule := range rules {
		if rule.Match == nil || math.IsNaN(rule.Weight) || math.IsInf(rule.Weight, 0) {
			continue
		}
		if line, ok := rule.Match(item); ok {
			score.Value += rule.Weight
			score.Reasons = append(score.Reasons, Reason{Rule: rule.Name, Weight: rule.Weight, Line: line})
		}
	}
	// Rounding makes equal sums compare equal, whatever the order of the rules.
	score.Value = math.Round(min(max(score.Value, 0), 1)*1e9) / 1e9
	return score
}
