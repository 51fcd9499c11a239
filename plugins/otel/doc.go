// Package winnowotel turns Winnow's events into OpenTelemetry spans and metrics.
//
// [OnEvent] returns a function that fits the OnEvent field of every hook's
// Config. Nothing that it exports holds message content or names a user: of an
// event's error it exports only the type.
package winnowotel
