package contextmgr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/compress"
	"github.com/winnow/winnow/scoring"
	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/tokens"
)

// NoReserve is the [Config.Reserve] that gives the whole window to the request.
const NoReserve = -1

// Config sets up a [Manager]. Give Window or Model; every other field has a
// good default. The functions in it may be called concurrently.
type Config struct {
	// Window is the model's context window in tokens. A smaller one than the
	// model's own makes calls cheaper. The default is the one in Model's profile.
	Window int
	// Reserve is the part of the window that is left for the reply. The default
	// is an eighth, at most 16,384 tokens, or the request's own output limit if
	// that is more. The window less the reserve is the budget.
	Reserve int
	// Model selects a [Profile] by name.
	Model string
	// Profiles adds to the built-in profiles, and overrides them. Keys match as
	// for [LookupProfile].
	Profiles map[string]Profile
	// Counter counts tokens. The default is the profile's encoding, or o200k_base.
	Counter tokens.Counter

	// Levels says how full a view may get before something happens.
	Levels Levels
	// Target is the most of the room that a compaction fills. The room is the
	// budget less the system prompt, tools, documents and pins. The default is 0.65.
	// Lower compacts less often and costs less, and keeps less in view.
	Target float64
	// Recent is the share of what a compaction fills, in tokens, that goes to
	// the newest rounds. The default is 0.4.
	Recent float64
	// Limits are optional limits by count.
	Limits Limits

	// Rules score the importance of messages. Nil means [scoring.DefaultRules].
	Rules []scoring.Rule
	// Pin reports whether a message must stay in every view, word for word. See
	// also [WithPins].
	Pin func(chat.Message) bool
	// Screens says how UI dumps are recognised and outlined.
	Screens Screens
	// Guard names the tools whose output is not to be trusted.
	Guard Guard

	// Summarizer, if set, adds a model-written summary to each digest.
	Summarizer Summarizer
	// SummaryTimeout bounds each call of it. The default is two minutes.
	SummaryTimeout time.Duration

	// Store keeps checkpoints. The default keeps them in memory, within MaxMemory.
	Store *store.Store
	// MaxMemory bounds, in bytes, what the manager holds for all conversations
	// together. Running short costs time, never correctness. The default is 256 MiB.
	MaxMemory int64

	// OnEvent and Logger receive events. With neither, failures go to [slog.Default].
	OnEvent func(context.Context, chat.Event)
	Logger  *slog.Logger
}

// Levels are shares of the budget. Crossing one is a [chat.EventLevel].
type Levels struct {
	Notice  float64 // default 0.75
	Urgent  float64 // default 0.85
	Compact float64 // default 0.92; starts a compaction
	// Emergency is where a compaction stops waiting for the summariser. The
	// default is 0.95; with [math.Inf] it always waits.
	Emergency float64
}

// Limits bound a view by count as well as by tokens. Zero means no limit.
type Limits struct {
	// Messages is the most that a view holds, system messages aside. Only pins,
	// the task and a newest round that is longer by itself can exceed it.
	// [Config.Recent] of this number are the recent window.
	Messages int
	// CompactAt is the number of messages that starts a compaction. By default
	// one starts when there are more than Messages.
	CompactAt int
	// TextChars and FieldChars bound a text and a JSON field in the older rounds
	// that a compaction keeps, in characters.
	TextChars, FieldChars int
}

// Screens configures the outlining of UI dumps. By default they are detected
// in all tool results and long user messages, and HTML is left alone.
type Screens struct {
	// Force names tools whose results are screens, HTML included.
	Force []string
	// Never names tools whose results are never outlined. "*" is every tool and user messages too.
	Never   []string
	Limits  compress.Limits
	Parsers []compress.Parser
	// NoImages makes base64 that is taken out of a text a note, and not an
	// image part. Set it for a model that cannot see. In the tool results of
	// an OpenAI chat body, which hold only text, it is always a note.
	NoImages bool
}

// SmallContext returns a configuration for small models: 24 messages, short
// old texts and shallow screen outlines.
func SmallContext(window int) Config {
	return Config{
		Window:  window,
		Limits:  Limits{Messages: 24, TextChars: 1000, FieldChars: 2000},
		Screens: Screens{Limits: compress.SmallLimits()},
	}
}

// ChatBuffer returns a configuration for plain chat: 50 messages, compacted
// from 40, in 4,000 tokens.
func ChatBuffer() Config {
	return Config{Window: 4000, Reserve: NoReserve, Limits: Limits{Messages: 50, CompactAt: 40}}
}

const (
	maxDefaultReserve = 16_384
	defaultMaxMemory  = 256 << 20
	// minMessages leaves room for the task, a digest, and a call with its result.
	minMessages = 4
)

// withDefaults fills in every field that has a default, or says what is wrong.
func (c Config) withDefaults() (Config, error) {
	profile, known := c.profile(c.Model)
	if c.Window == 0 && c.Model != "" && !known {
		return c, fmt.Errorf("model %q is not known: set Config.Window, or add it to Config.Profiles", c.Model)
	}
	c.Window = cmp.Or(c.Window, profile.Window)
	c.Levels.Compact = cmp.Or(c.Levels.Compact, 0.92)
	c.Levels.Urgent = cmp.Or(c.Levels.Urgent, max(c.Levels.Notice, min(0.85, c.Levels.Compact)))
	c.Levels.Notice = cmp.Or(c.Levels.Notice, min(0.75, c.Levels.Urgent))
	c.Levels.Emergency = cmp.Or(c.Levels.Emergency, max(0.95, c.Levels.Compact))
	c.Target = cmp.Or(c.Target, min(0.65, 0.8*c.Levels.Compact))
	c.Recent = cmp.Or(c.Recent, 0.4)
	c.SummaryTimeout = cmp.Or(c.SummaryTimeout, 2*time.Minute)
	c.MaxMemory = cmp.Or(c.MaxMemory, defaultMaxMemory)
	c.Guard.Reminder = cmp.Or(c.Guard.Reminder, defaultReminder)
	if c.Rules == nil {
		c.Rules = scoring.DefaultRules()
	}
	if c.Counter == nil {
		var err error
		if c.Counter, err = tokens.ForEncoding(cmp.Or(profile.Encoding, "o200k_base")); err != nil {
			return c, fmt.Errorf("the profile of model %q: %w", c.Model, err)
		}
	}
	return c, c.validate()
}

func (c Config) validate() error {
	var errs []error
	need := func(ok bool, format string, args ...any) {
		if !ok {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	if c.Window <= 0 {
		return fmt.Errorf("Config.Window is %d: set it to the model's context window in tokens, or set Config.Model", c.Window)
	}
	levels, limits := c.Levels, c.Limits
	need(c.Reserve >= NoReserve && c.Reserve < c.Window,
		"Config.Reserve is %d: it must be less than the window of %d, and not negative unless it is NoReserve", c.Reserve, c.Window)
	need(levels.Notice > 0 && levels.Notice <= levels.Urgent && levels.Urgent <= levels.Compact && levels.Compact <= min(1, levels.Emergency),
		"Config.Levels is %+v: the levels must rise in that order, and Compact must be at most 1", levels)
	need(c.Target > 0 && c.Target < levels.Compact, "Config.Target is %v: it must be between 0 and the compaction level, %v", c.Target, levels.Compact)
	need(c.Recent > 0 && c.Recent <= 1, "Config.Recent is %v: it must be between 0 and 1", c.Recent)
	need(limits.Messages == 0 || limits.Messages >= minMessages, "Config.Limits.Messages is %d: it must be 0, or %d or more", limits.Messages, minMessages)
	need(limits.CompactAt == 0 || limits.CompactAt > minMessages && limits.CompactAt <= limits.Messages,
		"Config.Limits.CompactAt is %d: it must be more than %d, and at most Limits.Messages", limits.CompactAt, minMessages)
	need(limits.TextChars >= 0 && limits.FieldChars >= 0, "Config.Limits has a negative number of characters")
	need(c.SummaryTimeout > 0, "Config.SummaryTimeout is %v: it must not be negative", c.SummaryTimeout)
	need(c.MaxMemory > 0, "Config.MaxMemory is %d: it must not be negative", c.MaxMemory)
	for i, rule := range c.Rules {
		need(rule.Match != nil, "Config.Rules[%d] (%q) has no Match function", i, rule.Name)
	}
	return errors.Join(errs...)
}

// budget returns the most that a request with the given output limit may hold.
func (c Config) budget(maxOutput int) int {
	if c.Reserve != 0 {
		return c.Window - max(c.Reserve, 0)
	}
	return c.Window - max(min(c.Window/8, maxDefaultReserve), min(maxOutput, c.Window/2))
}
