package contextmgr

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/tokens"
)

// A ratio is the provider's count over ours, held and stored as a percentage.
const (
	ratioKind = "ratio"
	ratioStep = 5
	// ratioSlack is the excess, in percent, that does not yet cost a step. The
	// gap between the compaction level and the budget absorbs it.
	ratioSlack = 0.5
	// calmCalls is how many calls in a row must ask for a lower ratio. It rises
	// at once, since too low means a rejected request, and too high only an early compaction.
	calmCalls = 20
	// minRatioSample is the smallest request in which a provider's fixed framing,
	// a few hundred tokens, does not pass for a ratio.
	minRatioSample = 4000
	// Usage outside these bounds is not the size of one request: it leaves out
	// cached tokens, or sums a whole tool loop. An estimator can be much further off.
	lowestRatio, highestRatio, highestEstimatedRatio = 80, 250, 1000
	// maxRatios bounds the table, since model names come from requests.
	maxRatios = 1024
)

// ratios is this process's knowledge of each model. The store has the last word.
type ratios struct {
	mu     sync.Mutex
	models map[string]ratioState
}

type ratioState struct {
	percent int // learned while the store was failing; 0 otherwise
	calm    int
}

func (r *ratios) update(model string, change func(*ratioState)) ratioState {
	r.mu.Lock()
	defer r.mu.Unlock()
	state := r.models[model]
	if change(&state); state == (ratioState{}) {
		delete(r.models, model)
		return state
	}
	if r.models == nil || len(r.models) >= maxRatios {
		r.models = map[string]ratioState{}
	}
	r.models[model] = state
	return state
}

func (m *Manager) ratioSpace() store.Space { return m.cfg.Store.UserSpace("", ratioKind) }

// ratioKey names a model as this manager's counter sees it.
func (m *Manager) ratioKey(req *chat.Request) string {
	const longestName = 200
	model := m.modelOf(req)
	return strconv.Itoa(m.cfg.Counter.Count(counterProbe)) + "/" + model[:min(len(model), longestName)]
}

// ratio reads the store on every call, so that all replicas trigger alike.
func (m *Manager) ratio(ctx context.Context, req *chat.Request) float64 {
	key := m.ratioKey(req)
	percent, _, err := m.storedRatio(ctx, key)
	if err != nil {
		m.events.Fail(ctx, "read ratio", err)
	}
	if percent = max(percent, m.ratios.update(key, func(*ratioState) {}).percent); percent > 0 {
		return float64(percent) / 100
	}
	profile, _ := m.cfg.profile(m.cfg.Model)
	return max(profile.Ratio, 1)
}

// storedRatio returns 0 if there is none.
func (m *Manager) storedRatio(ctx context.Context, key string) (percent int, version int64, err error) {
	records, err := m.ratioSpace().Get(ctx, key)
	if err != nil || len(records) == 0 {
		return 0, 0, err
	}
	if percent, err = strconv.Atoi(string(records[0].Value)); err != nil || percent < 100 || percent > highestEstimatedRatio {
		percent = 0 // the next lesson replaces it
	}
	return percent, records[0].Version, nil
}

func (m *Manager) learnRatio(ctx context.Context, req *chat.Request, report chat.Report, usage chat.Usage) {
	// The ratio is shared by all users, so a doubtful sample counts only once it
	// is large enough to threaten the fit.
	if usage.Prompt() < report.Budget/2 && (usage.Prompt() < minRatioSample || slices.ContainsFunc(req.Messages, priceIsGuessed)) {
		return
	}
	seen := 100 * float64(usage.Prompt()) / float64(max(report.TokensAfter, 1))
	highest := float64(highestRatio)
	if _, estimated := m.cfg.Counter.(tokens.Estimator); estimated {
		highest = highestEstimatedRatio
	}
	if seen < lowestRatio || seen > highest {
		return
	}
	key, current := m.ratioKey(req), int(math.Round(100*report.Ratio))
	wanted := max(int(math.Ceil((seen-ratioSlack)/ratioStep))*ratioStep, 100)
	m.ratios.update(key, func(s *ratioState) {
		if s.calm++; wanted >= current {
			s.calm = 0
		} else if wanted = current; s.calm == calmCalls {
			s.calm, wanted = 0, max(current-ratioStep, 100)
		}
	})
	if wanted == current {
		return
	}
	unsaved := 0
	if err := m.storeRatio(ctx, key, current, wanted); err != nil {
		m.events.Fail(ctx, "write ratio", err)
		unsaved = wanted
	}
	m.ratios.update(key, func(s *ratioState) { s.percent = unsaved })
}

// priceIsGuessed reports whether m holds media or opaque parts, whose price says nothing about text.
func priceIsGuessed(m chat.Message) bool {
	return anyPart(m.Parts, func(p chat.Part) bool { return p.Kind == chat.KindMedia || p.Kind == chat.KindOpaque })
}

// storeRatio never lowers a ratio that another call has raised in the meantime.
func (m *Manager) storeRatio(ctx context.Context, key string, from, to int) error {
	stored, version, err := m.storedRatio(ctx, key)
	if err != nil || stored > from && stored >= to {
		return err
	}
	if _, err = m.ratioSpace().Swap(ctx, key, version, []byte(strconv.Itoa(to))); errors.Is(err, store.ErrConflict) {
		return nil // the next call will ask again if it must
	}
	return err
}
