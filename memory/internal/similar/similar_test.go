package similar

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/winnow/winnow/internal/chattest"
)

func TestScoreHeedsOrder(t *testing.T) {
	a := strings.Fields("ana manages bo")
	assert.InDelta(t, 1, Score(a, a), 1e-9)
	assert.InDelta(t, 1.0/3, Score(a, strings.Fields("bo manages ana")), 1e-9)
	assert.Zero(t, Score(a, nil))
}

func TestDuplicatesFindsWhatComparingAllPairsWould(t *testing.T) {
	text := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("a b c d e")), 0, 8)
	chattest.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(text, 0, 40).Draw(t, "texts")
		threshold := rapid.SampledFrom([]float64{0.3, 0.5, 0.8, 0.95, 1}).Draw(t, "threshold")
		want := make([]int, len(texts))
		for i := range texts {
			want[i] = i
			for j := i - 1; j >= 0; j-- {
				if want[j] == j && Score(texts[i], texts[j]) >= threshold {
					want[i] = j
				}
			}
		}
		require.Equal(t, want, Duplicates(texts, threshold))
	})
}
