package contextmgr

import (
	"context"
	"sync"
)

// A keyedLock is one lock for each key, which a waiter can give up on.
type keyedLock struct {
	held sync.Map // key to a channel that closes on release
}

// acquire also reports whether it had to wait for another holder.
func (l *keyedLock) acquire(ctx context.Context, key string) (release func(), waited bool, err error) {
	mine := make(chan struct{})
	for ; ; waited = true {
		theirs, taken := l.held.LoadOrStore(key, mine)
		if !taken {
			return func() {
				l.held.Delete(key)
				close(mine)
			}, waited, nil
		}
		select {
		case <-theirs.(chan struct{}):
		case <-ctx.Done():
			return nil, waited, ctx.Err()
		}
	}
}
