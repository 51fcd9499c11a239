package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/examples/internal/provider"
)

func TestTheAgentRecallsWhoSigned(t *testing.T) {
	t.Setenv(provider.KeyVariable, "")
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	for _, want := range []string{"a scripted model", "compacted:", "read_log 30", "recall Parcel 311", "was signed for by " + signer(lostParcel)} {
		assert.Contains(t, out.String(), want)
	}
}
