// Package snapshot says where a task stands: its goal, its to-do list, what
// has been done, what went wrong, and the files and values in play.
//
// [Derive] reads that from a history, with no model. An application adds what
// it knows with [Snapshot.Merge]. [Snapshot.Fit] and [Snapshot.Relevant] make
// a snapshot smaller, and [Snapshot.String] renders it for a model to read.
//
// A snapshot is bounded however long the history is, and survives a round trip
// through JSON. No method changes its receiver or shares memory with it.
package snapshot
