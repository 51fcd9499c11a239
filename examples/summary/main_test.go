package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/examples/internal/provider"
)

func TestTheTotalSurvivesEveryCompaction(t *testing.T) {
	t.Setenv(provider.KeyVariable, "")
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))

	total := 0
	for number := range invoices {
		total += overdue(number + 1)
	}
	assert.Contains(t, out.String(), fmt.Sprintf("with %d EUR overdue.\n%d calls", total, invoices+1), "no invoice is read twice")
	assert.Greater(t, strings.Count(out.String(), "summary "), 2)
	assert.NotContains(t, out.String(), "failure")
}
