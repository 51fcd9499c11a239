package contextmgr

import (
	"context"
	"fmt"
	"hash/maphash"
	"math"
	"slices"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr/internal/memo"
	"github.com/winnow/winnow/internal/events"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/snapshot"
	"github.com/winnow/winnow/store"
)

// Name is the manager's name in reports and events.
const Name = "contextmgr"

// A Manager turns histories into views. It is safe for concurrent use, starts
// no goroutine, and need not be closed.
type Manager struct {
	cfg      Config
	identity chat.Fingerprint
	events   events.Sink

	seed   maphash.Seed
	facts  *memo.Cache[*facts]
	forms  *memo.Cache[*form]
	trails *memo.Cache[*trail]

	checkpoints checkpoints
	compacting  keyedLock
	ratios      ratios
	levels      *memo.Cache[level]
	stats       statistics
}

var _ interface {
	middleware.Hook
	middleware.Recoverer
	middleware.ToolProvider
	middleware.ErrorHandler
} = (*Manager)(nil)

// New returns a manager, or an error that names what is wrong with config.
func New(config Config) (*Manager, error) {
	cfg, err := config.withDefaults()
	if err != nil {
		return nil, fmt.Errorf("contextmgr: %w", err)
	}
	part := int(min(cfg.MaxMemory, math.MaxInt) / 32) // the parts handed out below add up to less than 32
	if cfg.Store == nil {
		cfg.Store = store.InMemory(int64(max(8*part, 1)))
	}
	m := &Manager{
		cfg:      cfg,
		identity: config.fingerprint(cfg.Counter),
		events:   events.Sink{Hook: Name, Callback: cfg.OnEvent, Logger: cfg.Logger},
		seed:     maphash.MakeSeed(),
		facts:    memo.New[*facts](5 * part),
		forms:    memo.New[*form](6 * part),
		trails:   memo.NewLarge[*trail](7 * part),
		levels:   memo.New[level](part),
	}
	m.stats.byScope = memo.New[*Stats](part)
	m.checkpoints.decoded = memo.New[*checkpoint](2 * part)
	m.checkpoints.spare = store.InMemory(int64(max(part, 1)))
	return m, nil
}

// BeforeModel returns the view of req: a copy whose messages fit the budget.
// Its report is at [chat.Request.Report] under [Name].
//
// It fails only if ctx is done, if req has no messages, or with a
// [*BudgetError]. Every other failure is an event, and the call goes on.
func (m *Manager) BeforeModel(ctx context.Context, req *chat.Request) (*chat.Request, error) {
	c, err := m.begin(ctx, req)
	if err != nil {
		return nil, err
	}
	v := c.assemble(c.latest())
	c.crossLevels(v)
	if why := c.due(v); why != "" {
		if v, err = c.compactOnce(v, c.orderFor(v, why)); err != nil {
			return nil, err
		}
	}
	return c.finish(v), nil
}

// AfterResponse takes the provider's usage into the statistics, and learns from
// it how the provider's count compares with ours.
func (m *Manager) AfterResponse(ctx context.Context, req *chat.Request, resp *chat.Response) error {
	if req == nil || resp == nil || resp.Synthetic || resp.Usage == (chat.Usage{}) {
		return nil
	}
	m.recordUsage(ctx, req, resp.Usage)
	m.events.Emit(ctx, chat.Event{Kind: chat.EventUsage, Model: m.modelOf(req), Usage: resp.Usage})
	if report, ok := req.Report(Name); ok {
		m.learnRatio(ctx, req, report, resp.Usage)
	}
	return nil
}

// HandleError reports another hook's error as a [chat.EventFailure].
func (m *Manager) HandleError(ctx context.Context, err error) { m.events.Fail(ctx, "hook", err) }

// Snapshot returns the state of the task in req's history, with whatever
// [WithState] put in ctx laid over it.
func (m *Manager) Snapshot(ctx context.Context, req *chat.Request) snapshot.Snapshot {
	var messages []chat.Message
	if req != nil {
		messages, _ = chat.Repair(req.Messages)
	}
	return snapshot.Derive(messages).Merge(stateFrom(ctx))
}

func offersRecall(req *chat.Request) bool {
	return slices.ContainsFunc(req.Tools, func(t chat.Tool) bool { return t.Name == recallName })
}
