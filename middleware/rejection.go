package middleware

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/winnow/winnow/chat"
)

// Cause is why a provider refused a request.
type Cause string

// The causes that a hook can do something about.
const (
	Overflow     Cause = "overflow"  // the request is longer than the model's window
	BadSignature Cause = "signature" // signed reasoning does not match the request
)

// A Rejection is a provider's refusal of a request.
type Rejection struct {
	Cause Cause
	// Err is the provider's error, and Sent the request that it refused.
	Err  error
	Sent *chat.Request
	// Tokens is the request's size by the provider's count, and Limit the most
	// that it accepts. Both are 0 unless the error gives them.
	Tokens, Limit int
}

// Frameworks keep a provider's message and lose its code, so errors are
// recognised by their words.
var (
	overflowWords = regexp.MustCompile(`context[_ ]length[_ ]exceeded|maximum context length|(prompt|input) is too long|` +
		`exceeds? the (\w+ )?context (window|size|length|limit)|exceed context limit|input token count.*exceeds|` +
		`maximum prompt length|input tokens exceed the configured limit`)
	signatureWords = regexp.MustCompile(`(thinking|thought|reasoning).*signature|signature.*(thinking|thought|reasoning)|` +
		`thinking.* blocks?.*(cannot be modified|prefix)|expected .thinking. or .redacted_thinking`)

	overflowSizes = []*regexp.Regexp{
		regexp.MustCompile(`(?P<tokens>\d+) tokens (?:>|\\u003e) (?P<limit>\d+)`),
		regexp.MustCompile(`(?:maximum context length is|configured limit of) (?P<limit>\d+) tokens.*?(?:resulted in|requested) (?P<tokens>\d+) tokens`),
		regexp.MustCompile(`input token count \((?P<tokens>\d+)\).*?\((?P<limit>\d+)\)`),
	}
)

func classify(err error) (Rejection, bool) {
	text := strings.ToLower(err.Error())
	switch {
	case overflowWords.MatchString(text):
		r := Rejection{Cause: Overflow, Err: err}
		for _, pattern := range overflowSizes {
			if m := pattern.FindStringSubmatch(text); m != nil {
				r.Tokens, _ = strconv.Atoi(m[pattern.SubexpIndex("tokens")]) // digits, by the pattern
				r.Limit, _ = strconv.Atoi(m[pattern.SubexpIndex("limit")])
				break
			}
		}
		return r, true
	case signatureWords.MatchString(text):
		return Rejection{Cause: BadSignature, Err: err}, true
	}
	return Rejection{}, false
}
