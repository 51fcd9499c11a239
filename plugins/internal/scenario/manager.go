package scenario

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	"github.com/winnow/winnow/middleware"
)

// newManager returns the hook under test. It reserves no more than the reply
// may take, so that the server's window leaves little slack for a miscount.
func newManager(t *testing.T, model string) middleware.Hook {
	m, err := contextmgr.New(contextmgr.Config{Window: window, Reserve: MaxOutputTokens, Model: model, OnEvent: noFailure(t)})
	require.NoError(t, err)
	return m
}

func noFailure(t *testing.T) func(context.Context, chat.Event) {
	return func(_ context.Context, e chat.Event) {
		assert.NotEqual(t, chat.EventFailure, e.Kind, "%s: %s: %v", e.Hook, e.Detail, e.Err)
	}
}
