// Package events delivers a hook's events to the caller's callback and logger.
package events

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/winnow/winnow/chat"
)

// A Sink is where one hook's events go. Callback and Logger may be nil. With
// neither, failures go to [slog.Default], so that none passes in silence.
type Sink struct {
	Hook     string
	Callback func(context.Context, chat.Event)
	Logger   *slog.Logger
}

// Emit fills in the event's hook and scope, and delivers it.
func (s Sink) Emit(ctx context.Context, e chat.Event) {
	e.Hook, e.Scope = s.Hook, chat.ScopeFrom(ctx)
	logger, level := s.Logger, levelOf(e.Kind)
	if logger == nil && s.Callback == nil && level >= slog.LevelWarn {
		logger = slog.Default()
	}
	if logger != nil && logger.Enabled(ctx, level) {
		logger.LogAttrs(ctx, level, "winnow: "+string(e.Kind), attributes(e)...)
	}
	if s.Callback != nil {
		s.Callback(ctx, e)
	}
}

// Fail reports that step failed, and that the call goes on without it.
func (s Sink) Fail(ctx context.Context, step string, err error) {
	s.Emit(ctx, chat.Event{Kind: chat.EventFailure, Detail: step, Err: err})
}

// Try runs code that the user supplied. It reports an error or a panic as a
// failure of step, and says whether there was none.
func (s Sink) Try(ctx context.Context, step string, f func() error) bool {
	err := Catch(f)
	if err != nil {
		s.Fail(ctx, step, err)
	}
	return err == nil
}

// Catch runs f, and turns a panic into an error.
func Catch(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	return f()
}

func levelOf(kind chat.EventKind) slog.Level {
	switch kind {
	case chat.EventFailure, chat.EventRetry, chat.EventNotice:
		return slog.LevelWarn
	case chat.EventView, chat.EventUsage:
		return slog.LevelDebug
	default:
		return slog.LevelInfo
	}
}

func attributes(e chat.Event) []slog.Attr {
	attrs := []slog.Attr{slog.String("hook", e.Hook)}
	add := func(present bool, more ...slog.Attr) {
		if present {
			attrs = append(attrs, more...)
		}
	}
	add(e.Detail != "", slog.String("detail", e.Detail))
	add(e.Scope.Session != "", slog.String("session", e.Scope.Session))
	add(e.Scope.Agent != "", slog.String("agent", e.Scope.Agent))
	add(e.Model != "", slog.String("model", e.Model))
	add(e.Tokens != 0, slog.Int("tokens", e.Tokens))
	add(e.Budget != 0, slog.Int("budget", e.Budget))
	add(e.Usage != chat.Usage{}, slog.Int("prompt", e.Usage.Prompt()), slog.Int("cache_read", e.Usage.CacheRead), slog.Int("output", e.Usage.Output))
	add(e.Duration != 0, slog.Duration("duration", e.Duration))
	add(e.Err != nil, slog.Any("error", e.Err))
	if e.Report != nil {
		attrs = append(attrs, slog.Int("tokens_before", e.Report.TokensBefore), slog.Int("tokens_after", e.Report.TokensAfter))
	}
	return attrs
}
