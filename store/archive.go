package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/winnow/winnow/store/driver"
)

// An archive is a backup or an export, in JSON Lines: an opening line of one of
// those two types, a line for each row, and a closing line.
const (
	backupType = "winnow-backup" // values as they are stored
	exportType = "winnow-export" // values decrypted
	endType    = "end"
)

// A line is any line of an archive.
type line struct {
	Type string `json:"type"`

	Format int `json:"format,omitempty"` // opening

	Rows   *int   `json:"rows,omitempty"`   // closing
	SHA256 string `json:"sha256,omitempty"` // closing a backup

	User    name      `json:"user,omitempty"`
	Session name      `json:"session,omitempty"`
	Lasting bool      `json:"lasting,omitempty"`
	Kind    name      `json:"kind,omitempty"`
	Key     name      `json:"key,omitempty"`
	Seq     int64     `json:"seq,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	// A value is in JSON if it reads back exactly from there, and otherwise in Base64.
	JSON   json.RawMessage `json:"json,omitempty"`
	Base64 []byte          `json:"base64,omitzero"`
}

func lineOf(row driver.Row) (line, error) {
	p, err := parsePlace(row.Space)
	l := line{
		Type: string(row.Kind), User: name(p.user), Session: name(p.session), Lasting: p.lasting, Kind: name(p.kind),
		Key: name(row.Key), Seq: row.Seq, Time: row.Time,
	}
	switch {
	case row.Kind == driver.LogRow:
	case embeds(row.Value):
		l.JSON = row.Value
	default:
		l.Base64 = append([]byte{}, row.Value...)
	}
	return l, err
}

// embeds reports whether value can stand in a line as it is.
func embeds(value []byte) bool {
	if !bytes.HasPrefix(value, []byte("{")) || !utf8.Valid(value) {
		return false
	}
	nested := fmt.Appendf(nil, "[%s]", value) // one level down, as in a line, since depth is limited
	var compact bytes.Buffer
	return json.Valid(value) && json.Compact(&compact, nested) == nil && compact.Len() == len(nested)
}

func (l line) row() (driver.Row, error) {
	row := driver.Row{
		Kind:  driver.RowKind(l.Type),
		Space: place{user: string(l.User), session: string(l.Session), kind: string(l.Kind), lasting: l.Lasting}.name(),
		Time:  l.Time, Value: l.Base64,
	}
	err := checkName(row.Space)
	switch row.Kind {
	case driver.RecordRow:
		row.Key, row.Version = string(l.Key), newID()
		err = errors.Join(err, checkKeys(row.Key))
	case driver.LogRow:
		row.Seq, row.Version = l.Seq, newID() // with a new id, followers of the old log start again
	case driver.EntryRow:
		row.Seq = l.Seq
	default:
		return row, fmt.Errorf("the type %q is not one of record, log, entry and end", l.Type)
	}
	switch {
	case err != nil:
	case l.Time.IsZero():
		err = errors.New(`"time" is missing`)
	case row.Kind != driver.RecordRow && row.Seq < 1:
		err = errors.New(`"seq" must be 1 or more`)
	case row.Kind == driver.LogRow:
	case l.Base64 != nil:
	case !bytes.HasPrefix(l.JSON, []byte("{")):
		err = errors.New(`the value is missing: it needs an object in "json", or "base64"`)
	default:
		var compact bytes.Buffer // undoes any pretty-printing
		err = json.Compact(&compact, l.JSON)
		row.Value = compact.Bytes()
	}
	return row, err
}

// A name is a string that survives JSON: one that is not UTF-8 becomes {"base64": "..."}.
type name string

type rawName struct {
	Base64 []byte `json:"base64"`
}

func (n name) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(n)) {
		return json.Marshal(string(n))
	}
	return json.Marshal(rawName{[]byte(n)})
}

func (n *name) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, (*string)(n))
	}
	var raw rawName
	err := json.Unmarshal(data, &raw)
	*n = name(raw.Base64)
	return err
}

func slotOf(row driver.Row) slot { return slot{space: row.Space, key: row.Key, seq: row.Seq} }
