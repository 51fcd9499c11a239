// Package store keeps what must outlive a model call: conversations,
// checkpoints and long-term memory.
//
// Get a [Store] from [InMemory], from package sqlite or from package postgres,
// and hand it to the hooks that need one. The Store owns the stored format, its
// versions and its encryption; a back end sees only bytes.
//
// Data lies in spaces. A [Space] belongs to one user, and holds records, found
// by key, and one log, which other replicas can follow. It is either part of a
// session ([Store.SessionSpace]) or outlives them all ([Store.UserSpace]). That
// is all that deletion, retention, export and backup need to know, so they cover
// an application's own spaces too.
package store
