package contextmgr

import "strings"

// A Profile holds what Winnow knows about a family of models.
type Profile struct {
	// Window is the context window in tokens.
	Window int
	// Encoding is the vocabulary to count with: "o200k_base", the default, or "cl100k_base".
	Encoding string
	// Ratio is the provider's count over ours, until reported usage teaches a
	// better one. Zero means 1.
	Ratio float64
	// CacheWrite and CacheRead are the prices of cached tokens, as multiples of
	// the input price. Zero means 1.
	CacheWrite, CacheRead float64
	// KeepReasoning makes a compaction keep signed reasoning in the rounds that
	// it keeps, for models that demand it in a turn under way. By default it is
	// removed, since newer models bind it to everything that came before it.
	// Signatures on tool calls always stay.
	KeepReasoning bool
	// PortableIDs rewrites tool-call ids with [chat.PortableIDs], for providers
	// that reject empty, repeated or unusual ones.
	PortableIDs bool
}

// LookupProfile returns the built-in profile whose name is the longest start of
// model, up to a "-", ":" or "@", and after a route such as "openai/" or
// "us.anthropic.".
func LookupProfile(model string) (Profile, bool) { return Config{}.profile(model) }

// Where a window depends on the route or on an opt-in, this is the smaller one.
var defaultProfiles = map[string]Profile{
	"gpt-3.5-turbo": {Window: 16_385, Encoding: "cl100k_base"},
	"gpt-4":         {Window: 8_192, Encoding: "cl100k_base"},
	"gpt-4-32k":     {Window: 32_768, Encoding: "cl100k_base"},
	"gpt-4-1106":    {Window: 128_000, Encoding: "cl100k_base"},
	"gpt-4-0125":    {Window: 128_000, Encoding: "cl100k_base"},
	"gpt-4-turbo":   {Window: 128_000, Encoding: "cl100k_base"},
	"gpt-4o":        {Window: 128_000, CacheRead: 0.5},
	"gpt-4.1":       {Window: 1_047_576, CacheRead: 0.25},
	"o3":            {Window: 200_000, CacheRead: 0.25},
	"o4-mini":       {Window: 200_000, CacheRead: 0.25},
	"gpt-5":         {Window: 272_000, CacheRead: 0.1},
	"gpt-5-chat":    {Window: 128_000, CacheRead: 0.1},
	"gpt-5.1":       {Window: 272_000, CacheRead: 0.1},
	"gpt-5.1-chat":  {Window: 128_000, CacheRead: 0.1},
	"gpt-5.4":       {Window: 272_000, CacheRead: 0.1},
	"gpt-5.5":       {Window: 272_000, CacheRead: 0.1},
	"gpt-5.6":       {Window: 272_000, CacheWrite: 1.25, CacheRead: 0.1},

	"claude-3":          olderClaude,
	"claude-haiku-4":    olderClaude,
	"claude-sonnet-4":   olderClaude,
	"claude-opus-4":     olderClaude,
	"claude-sonnet-5":   claude(0.1),
	"claude-opus-5":     claude(0.1),
	"claude-haiku-5":    claude(0.1),
	"claude-fable-5":    claude(0.1),
	"claude-sonnet-5-5": claude(0.05),
	"claude-opus-5-5":   claude(0.05),
	"claude-fable-5-1":  claude(0.025),

	"gemini-2.5": gemini,
	"gemini-3":   gemini,
	"gemini-3.1": gemini,
	"gemini-3.5": gemini,
}

var (
	olderClaude = Profile{Window: 200_000, Ratio: 1.2, CacheWrite: 1.25, CacheRead: 0.1, KeepReasoning: true, PortableIDs: true}
	gemini      = Profile{Window: 1_048_576, CacheRead: 0.1}
)

func claude(cacheRead float64) Profile {
	return Profile{Window: 1_000_000, Ratio: 1.2, CacheWrite: 1.25, CacheRead: cacheRead, PortableIDs: true}
}

func (c Config) profile(model string) (Profile, bool) {
	bare := strings.ToLower(model[strings.LastIndexByte(model, '/')+1:])
	if i := strings.Index(bare, "claude-"); i >= 0 {
		bare = strings.ReplaceAll(bare[i:], ".", "-")
	}
	for _, table := range []map[string]Profile{c.Profiles, defaultProfiles} {
		for _, name := range []string{model, bare} {
			for ; name != ""; name = name[:max(strings.LastIndexAny(name, "-:@"), 0)] {
				if p, ok := table[name]; ok {
					return p, true
				}
			}
		}
	}
	return Profile{}, false
}
