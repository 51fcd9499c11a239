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

// updateSummary extends the last summary up to the recent window, one budget's
// worth of messages at a time. After a failure the summary so far stays, and
// the next compaction goes on from there.
func (k *compaction) updateSummary(digestRoom int) error {
	room := summaryRoom(digestRoom)
	if k.m.cfg.Summarizer == nil || !k.summarize || room < minSummaryTokens {
		return nil
	}
	for more := k.Summarized < k.recent || k.focus != ""; more; {
		more = k.m.events.Try(k.ctx, "summary", func() error { return k.extendSummary(room) }) && k.Summarized < k.recent
	}
	return k.ctx.Err()
}

func (k *compaction) extendSummary(room int) error {
	cfg, start, messages := &k.m.cfg, time.Now(), k.unsummarized()
	ctx, cancel := context.WithTimeout(middleware.Bypass(k.ctx), cfg.SummaryTimeout)
	defer cancel()
	summary, err := cfg.Summarizer.Summarize(ctx, SummaryRequest{
		Previous: k.Summary, Messages: messages, MaxTokens: room, Window: cfg.Window, Focus: k.focus,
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
	k.Summary, k.Summarized = summary, k.Summarized+len(messages)
	k.m.events.Emit(k.ctx, chat.Event{Kind: chat.EventSummary, Tokens: size, Duration: time.Since(start)})
	return nil
}

// unsummarized returns the next whole rounds that the summary does not cover:
// as they entered the view, and with no reasoning, media or attachments.
func (k *compaction) unsummarized() []chat.Message {
	var messages []chat.Message
	size := 0
	for _, r := range k.rounds {
		if r.Start >= k.recent || size >= k.budget {
			break
		}
		for i := max(r.Start, k.Summarized); i < r.End; i++ {
			f := k.form(i, cut{Signed: true, Injected: true, Bare: true, Media: k.mediaCount(i)})
			messages, size = append(messages, k.render(i, f)), size+f.tokens
		}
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
