package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/examples/internal/provider"
)

func TestTheFlowFindsAnEarlyLineAfterCompactions(t *testing.T) {
	t.Setenv(provider.KeyVariable, "")
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Contains(t, out.String(), "Compacted:")
	assert.Contains(t, out.String(), "all 65 messages")
	assert.Contains(t, out.String(), "payroll volume to the Reykjavik vault")
}
