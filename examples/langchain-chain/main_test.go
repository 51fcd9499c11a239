package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/examples/internal/provider"
)

func TestThePinnedCabinSurvivesCompaction(t *testing.T) {
	t.Setenv(provider.KeyVariable, "")
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	for _, want := range []string{"a scripted model", "compacted:", "AI: You are in cabin B-417.", "all 46 messages"} {
		assert.Contains(t, out.String(), want)
	}
}
