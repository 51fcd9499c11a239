package tokens

import "unicode/utf8"

// A Counter measures text in tokens. It must be safe for concurrent use, and
// always give the same count for the same text.
type Counter interface {
	Count(text string) int
}

// Estimator counts a token for every four characters. It needs no vocabulary,
// and runs low on anything but English prose: about 0.7 of the true count on
// JSON, and 0.4 on Chinese and Japanese.
type Estimator struct{}

// Count returns the number of characters in text, divided by four and rounded up.
func (Estimator) Count(text string) int { return (utf8.RuneCountInString(text) + 3) / 4 }
