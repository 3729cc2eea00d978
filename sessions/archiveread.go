package sessions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"switchboard/internal/fault"
)

// Visitor is shown the items of an archive's long lists, in the order of the file. One that is nil is passed over.
type Visitor struct {
	Entry       func(Entry) error
	Turn        func(Turn) error
	Interaction func(Interaction) error
	Blob        func(id string, data []byte) error
}

// ScanArchive reads an archive an item at a time, and returns it without those lists.
func ScanArchive(file io.Reader, v Visitor) (a Archive, _ error) {
	d := json.NewDecoder(unicode.UTF8BOM.NewDecoder().Reader(file))
	rest := map[string]json.RawMessage{}
	err := eachKey(d, "it", func(key string) error {
		switch strings.ToLower(key) {
		case "entries":
			return eachItem(d, key, v.Entry)
		case "turns":
			return eachItem(d, key, v.Turn)
		case "interactions":
			return eachItem(d, key, v.Interaction)
		case "blobs":
			return eachKey(d, key, func(id string) error {
				return nextItem(d, key, v.Blob != nil, func(data []byte) error { return v.Blob(id, data) })
			})
		}
		return nextItem(d, key, true, func(value json.RawMessage) error {
			rest[key] = value
			return nil
		})
	})
	if err != nil {
		return a, err
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return a, notJSON(d, "", cmp.Or(err, errors.New("more follows its end")))
	}
	// It came from JSON.
	joined, _ := json.Marshal(rest)
	return a, notJSON(d, "", json.Unmarshal(joined, &a))
}

// damage is a fault of a file's own, and not one of reading it.
type damage struct{ error }

func notJSON(d *json.Decoder, place string, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return damage{fmt.Errorf("%s cannot be %s", strings.Trim(place+"."+wrong.Field, "."), wrong.Value)}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damage{errors.New("it is not whole JSON, and may have been cut short: export or copy it again")}
	}
	if err != nil {
		return damage{fmt.Errorf("it is not whole JSON in UTF-8: after byte %d, %w", d.InputOffset(), err)}
	}
	return nil
}

// within calls next for each member of an object or a list, which may be null.
func within(d *json.Decoder, place string, opening json.Delim, next func() error) error {
	first, err := d.Token()
	if err != nil || first == nil {
		return notJSON(d, place, err)
	}
	if first != opening {
		return damage{fmt.Errorf("%s cannot be %.40v", place, first)}
	}
	for d.More() {
		if err := next(); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return notJSON(d, place, err)
}

func eachKey(d *json.Decoder, place string, value func(key string) error) error {
	return within(d, place, '{', func() error {
		key, err := d.Token()
		if err != nil {
			return notJSON(d, place, err)
		}
		return value(fmt.Sprint(key))
	})
}

func eachItem[T any](d *json.Decoder, place string, visit func(T) error) error {
	return within(d, place, '[', func() error { return nextItem(d, place, visit != nil, visit) })
}

func nextItem[T any](d *json.Decoder, place string, isWanted bool, visit func(T) error) error {
	if !isWanted {
		return notJSON(d, place, d.Decode(new(json.RawMessage)))
	}
	var item T
	if err := d.Decode(&item); err != nil {
		return notJSON(d, place, err)
	}
	return visit(item)
}

// CheckArchive is ScanArchive for a file that may be damaged, whose first fault it names. No function of the visitor may be nil.
func CheckArchive(file io.Reader, v Visitor) (Archive, error) {
	c := newArchiveCheck()
	a, err := ScanArchive(file, Visitor{
		Entry:       checked(c.entry, v.Entry),
		Turn:        checked(c.turn, v.Turn),
		Interaction: checked(c.interaction, v.Interaction),
		Blob:        v.Blob,
	})
	if err == nil {
		if found := cmp.Or(c.end(a), a.checkMembers()); found != nil {
			err = damage{found}
		}
	}
	if _, isDamage := errors.AsType[damage](err); isDamage {
		return a, fault.Invalid.Errorf("nothing was imported, because the file is damaged or no JSON export: %.300s", err.Error())
	}
	return a, err
}

// checked shows an item to a check, and then to a visitor unless the check has found a fault.
func checked[T any](check func(T) bool, visit func(T) error) func(T) error {
	return func(item T) error {
		if !check(item) {
			return nil
		}
		return visit(item)
	}
}

// Visit shows the lists of an archive that is held whole to a visitor, but for its blobs.
func (a Archive) Visit(v Visitor) (err error) {
	for _, entry := range a.Entries {
		err = cmp.Or(err, v.Entry(entry))
	}
	for _, turn := range a.Turns {
		err = cmp.Or(err, v.Turn(turn))
	}
	for _, interaction := range a.Interactions {
		err = cmp.Or(err, v.Interaction(interaction))
	}
	return err
}
