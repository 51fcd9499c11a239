package store

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io"

	"github.com/winnow/winnow/store/driver"
)

// Backup writes all that the store held at one moment, while writers go on.
// Values stay encrypted if they are. Any kind of store can [Store.Restore] it.
func (s *Store) Backup(ctx context.Context, w io.Writer) error {
	return s.archive(ctx, w, backupType, allUsers)
}

// Export writes every user's data, decrypted, as JSON Lines for [Store.Import].
func (s *Store) Export(ctx context.Context, w io.Writer) error {
	return s.archive(ctx, w, exportType, allUsers)
}

// ExportUser is [Store.Export] for one user's sessions and long-term memory.
func (s *Store) ExportUser(ctx context.Context, w io.Writer, user string) error {
	return s.archive(ctx, w, exportType, userPrefix(user))
}

// ExportSession is [Store.Export] for one session's messages and checkpoints.
func (s *Store) ExportSession(ctx context.Context, w io.Writer, user, session string) error {
	return s.archive(ctx, w, exportType, sessionPrefix(user, session))
}

func (s *Store) archive(ctx context.Context, w io.Writer, archiveType, prefix string) error {
	out := bufio.NewWriter(w)
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false) // it would change the values
	if err := enc.Encode(line{Type: archiveType, Format: formatVersion}); err != nil {
		return err
	}
	t := newTally(archiveType)
	err := s.driver.Dump(ctx, under(prefix), func(row driver.Row) (err error) {
		if archiveType == exportType && row.Kind != driver.LogRow {
			if row.Value, err = s.codec.open(slotOf(row), row.Value); err != nil {
				return err
			}
		}
		l, err := lineOf(row)
		if err != nil {
			return err
		}
		t.add(row)
		return enc.Encode(l)
	})
	if err != nil {
		return err
	}
	if err := enc.Encode(t.closing()); err != nil {
		return err
	}
	return out.Flush()
}

// A tally is what an archive's closing line says of its rows. An export has no
// checksum, so that it can be edited.
type tally struct {
	rows int
	sum  hash.Hash // nil for an export
}

func newTally(archiveType string) *tally {
	if archiveType == backupType {
		return &tally{sum: sha256.New()}
	}
	return &tally{}
}

func (t *tally) add(row driver.Row) {
	t.rows++
	if t.sum != nil {
		fmt.Fprintf(t.sum, "%x %x %d %d %d\n%s", row.Space, row.Key, row.Seq, row.Time.UnixMicro(), len(row.Value), row.Value)
	}
}

func (t *tally) closing() line {
	l := line{Type: endType, Rows: &t.rows}
	if t.sum != nil {
		l.SHA256 = hex.EncodeToString(t.sum.Sum(nil))
	}
	return l
}
