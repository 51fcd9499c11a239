package contextmgr

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/memo"
)

// statsEvery is the number of steps between two debug lines of statistics.
const statsEvery = 5

// Stats describes the calls that this process has served.
type Stats struct {
	Calls       int
	Compactions int
	// TokensBefore and TokensAfter sum the histories and the views of all calls, by our count.
	TokensBefore, TokensAfter int

	// ViewTokens is the latest view's size: our count times Ratio.
	ViewTokens int
	Budget     int
	Ratio      float64

	// LastUsage is the latest usage that a provider reported, and Usage the sum of all.
	LastUsage, Usage chat.Usage
	// InputCost is what Usage's prompts cost, in units of one uncached input
	// token, at the cache prices of the model's profile.
	InputCost float64
}

// CacheHitRate returns the share of prompt tokens that the provider read from its cache.
func (s Stats) CacheHitRate() float64 {
	return float64(s.Usage.CacheRead) / float64(max(s.Usage.Prompt(), 1))
}

// Stats returns the statistics of the scope that ctx carries. Those of a scope
// that has long been idle may have made room for others.
func (m *Manager) Stats(ctx context.Context) Stats {
	m.stats.mu.Lock()
	defer m.stats.mu.Unlock()
	if s, ok := m.stats.byScope.Get(m.statsKey(ctx)); ok {
		return *s
	}
	return Stats{}
}

// TotalStats returns the statistics of all scopes together.
func (m *Manager) TotalStats() Stats {
	m.stats.mu.Lock()
	defer m.stats.mu.Unlock()
	return m.stats.total
}

type statistics struct {
	mu      sync.Mutex
	total   Stats
	byScope *memo.Cache[*Stats]
}

func (m *Manager) statsKey(ctx context.Context) memo.Key {
	scope := chat.ScopeFrom(ctx)
	user := m.hasher().text(scope.User)
	return memo.Key{Owner: user.sum, Hash: user.text(scope.Session).text(scope.Agent).sum}
}

// record applies change to the totals and to the scope's statistics, which it returns.
func (m *Manager) record(ctx context.Context, change func(*Stats)) Stats {
	const statsBytes = 144
	key := m.statsKey(ctx)
	m.stats.mu.Lock()
	defer m.stats.mu.Unlock()
	s, ok := m.stats.byScope.Get(key)
	if !ok {
		s = new(Stats)
		m.stats.byScope.Put(key, s, statsBytes)
	}
	change(&m.stats.total)
	change(s)
	return *s
}

func (m *Manager) recordView(ctx context.Context, r *chat.Report) {
	s := m.record(ctx, func(s *Stats) {
		if s.Calls++; r.Compaction != "" {
			s.Compactions++
		}
		s.TokensBefore += r.TokensBefore
		s.TokensAfter += r.TokensAfter
		s.ViewTokens, s.Budget, s.Ratio = int(float64(r.TokensAfter)*r.Ratio), r.Budget, r.Ratio
	})
	if m.cfg.Logger != nil && s.Calls%statsEvery == 0 {
		m.cfg.Logger.LogAttrs(ctx, slog.LevelDebug, "winnow: statistics",
			slog.String("session", chat.ScopeFrom(ctx).Session), slog.Int("calls", s.Calls), slog.Int("compactions", s.Compactions),
			slog.Int("view_tokens", s.ViewTokens), slog.Int("budget", s.Budget), slog.Float64("ratio", s.Ratio),
			slog.Int("last_prompt", s.LastUsage.Prompt()), slog.Float64("cache_hit_rate", s.CacheHitRate()))
	}
}

func (m *Manager) recordUsage(ctx context.Context, req *chat.Request, u chat.Usage) {
	profile := m.profileOf(req)
	cost := float64(u.Input) + cmp.Or(profile.CacheWrite, 1)*float64(u.CacheWrite) + cmp.Or(profile.CacheRead, 1)*float64(u.CacheRead)
	m.record(ctx, func(s *Stats) { s.LastUsage, s.Usage, s.InputCost = u, s.Usage.Add(u), s.InputCost+cost })
}
