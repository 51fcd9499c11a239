package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/examples/internal/provider"
)

func TestAnEarlyFailureIsStillInViewAtTheEnd(t *testing.T) {
	t.Setenv(provider.KeyVariable, "")
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	for _, want := range []string{"a scripted model", "compacted:", "Answer, after 54 messages: TestRefund failed on night 4."} {
		assert.Contains(t, out.String(), want)
	}
}
