package contextmgr

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/compress"
	"github.com/winnow/winnow/middleware"
)

// A summary takes at most half of the digest, so that exact lines keep the rest.
const (
	minSummaryTokens = 64
	maxSummaryTokens = 4000
)

func summaryRoom(digestRoom int) int { return min(digestRoom/2, maxSummaryTokens) }

// updateSummary extends the last summary up to the recent window. If that
// fails, the last one stays, and the next compaction makes up the gap.
func (k *compaction) updateSummary(digestRoom int) error {
	cfg, room := &k.m.cfg, summaryRoom(digestRoom)
	if cfg.Summarizer == nil || !k.summarize || room < minSummaryTokens || k.recent <= k.Summarized && k.focus == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(middleware.Bypass(k.ctx), cfg.SummaryTimeout)
	defer cancel()
	start := time.Now()
	k.m.events.Try(k.ctx, "summary", func() error {
		summary, err := cfg.Summarizer.Summarize(ctx, SummaryRequest{
			Previous: k.Summary, Messages: k.unsummarized(), MaxTokens: room, Focus: k.focus,
		})
		summary = strings.TrimSpace(strings.ToValidUTF8(summary, "\uFFFD"))
		size := cfg.Counter.Count(summary)
		switch {
		case err != nil:
			return err
		case summary == "":
			return errors.New("the summary is empty")
		case size > room:
			return fmt.Errorf("the summary has %d tokens, and may have %d", size, room)
		}
		k.Summary, k.Summarized = summary, max(k.recent, k.Summarized)
		k.m.events.Emit(k.ctx, chat.Event{Kind: chat.EventSummary, Tokens: size, Duration: time.Since(start)})
		return nil
	})
	return k.ctx.Err()
}

// unsummarized returns, in whole rounds, what the last summary does not cover:
// as it entered the view, and with no reasoning, media or attachments.
func (k *compaction) unsummarized() []chat.Message {
	var messages []chat.Message
	for i := k.Summarized; i < k.recent; i++ {
		plain := cut{Signed: true, Injected: true, Bare: true, Media: k.mediaCount(i)}
		messages = append(messages, k.render(i, k.form(i, plain)))
	}
	return messages
}

// fitSummary returns the summary, cut if it was written for a larger digest.
func (k *compaction) fitSummary(digestRoom int) string {
	room := summaryRoom(digestRoom)
	if room < minSummaryTokens {
		return ""
	}
	return compress.Compress(k.Summary, compress.Options{MaxTokens: room, Counter: k.m.cfg.Counter, Screens: compress.NoScreens}).Text
}
