package winnowotel

import (
	"context"
	"errors"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/winnow/winnow/chat"
)

type metrics struct {
	events, usage  metric.Int64Counter
	size           metric.Int64Histogram
	duration, fill metric.Float64Histogram
}

// The SDK's own buckets stop at 10,000 and suit milliseconds, so each histogram brings its own.
func newMetrics(meter metric.Meter) (*metrics, error) {
	var m metrics
	var errs [5]error
	m.events, errs[0] = meter.Int64Counter("winnow.events", metric.WithUnit("{event}"),
		metric.WithDescription("Views, compactions, failures and other events"))
	m.usage, errs[1] = meter.Int64Counter("winnow.usage", metric.WithUnit("{token}"),
		metric.WithDescription("Tokens that providers reported, by types that do not overlap"))
	m.size, errs[2] = meter.Int64Histogram("winnow.request.size", metric.WithUnit("{token}"),
		metric.WithDescription("Size of a request before and after a hook"),
		metric.WithExplicitBucketBoundaries(1e3, 2e3, 4e3, 8e3, 16e3, 32e3, 64e3, 128e3, 256e3, 512e3, 1e6, 4e6))
	m.duration, errs[3] = meter.Float64Histogram("winnow.duration", metric.WithUnit("s"),
		metric.WithDescription("Time taken by a view, a compaction or a summary"),
		metric.WithExplicitBucketBoundaries(0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100))
	m.fill, errs[4] = meter.Float64Histogram("winnow.budget.utilization", metric.WithUnit("1"),
		metric.WithDescription("Share of the budget that a view takes"),
		metric.WithExplicitBucketBoundaries(0.1, 0.25, 0.5, 0.75, 0.85, 0.92, 0.95, 1))
	return &m, errors.Join(errs[:]...)
}

func (m *metrics) record(ctx context.Context, e chat.Event, labels []attribute.KeyValue) {
	with := func(more ...attribute.KeyValue) metric.MeasurementOption {
		return metric.WithAttributes(slices.Concat(labels, more)...)
	}
	m.events.Add(ctx, 1, with())
	if e.Duration > 0 {
		m.duration.Record(ctx, e.Duration.Seconds(), with())
	}
	switch e.Kind {
	case chat.EventView: // a compaction carries the same report, and must not count it again
		if e.Report != nil {
			m.size.Record(ctx, int64(e.Report.TokensBefore), with(attribute.String("winnow.stage", "before")))
			m.size.Record(ctx, int64(e.Report.TokensAfter), with(attribute.String("winnow.stage", "after")))
		}
		if e.Budget > 0 {
			m.fill.Record(ctx, float64(e.Tokens)/float64(e.Budget), with())
		}
	case chat.EventUsage:
		u := e.Usage
		for kind, n := range map[string]int{"input": u.Input, "cache_write": u.CacheWrite, "cache_read": u.CacheRead, "output": u.Output} {
			m.usage.Add(ctx, int64(max(n, 0)), with(attribute.String("winnow.token.type", kind)))
		}
	}
}
