package chat

// Usage is what one model call consumed, by the provider's count. The fields
// do not overlap, which is how Anthropic reports them. For OpenAI and Gemini,
// whose input count includes cached tokens, use [InclusiveUsage].
type Usage struct {
	Input      int `json:"input,omitempty"` // neither read from the cache nor written to it
	CacheWrite int `json:"cache_write,omitempty"`
	CacheRead  int `json:"cache_read,omitempty"`
	Output     int `json:"output,omitempty"` // reasoning included
}

// InclusiveUsage returns the usage of a call whose prompt count includes its cached tokens.
func InclusiveUsage(prompt, cacheRead, output int) Usage {
	return Usage{Input: max(prompt-cacheRead, 0), CacheRead: cacheRead, Output: output}
}

// Prompt returns the size of the whole request.
func (u Usage) Prompt() int { return u.Input + u.CacheWrite + u.CacheRead }

// Add returns the sum of u and o.
func (u Usage) Add(o Usage) Usage {
	return Usage{u.Input + o.Input, u.CacheWrite + o.CacheWrite, u.CacheRead + o.CacheRead, u.Output + o.Output}
}
