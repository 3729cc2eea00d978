package link

import (
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions/blobs"
)

// setAside writes a mirror to a file, an event on each line, and its blobs beside that.
func (f *Fleet) setAside(ctx context.Context, dir, sessionID string) error {
	referred, err := f.hub.Store.BlobsOf(ctx, sessionID)
	if err != nil {
		return err
	}
	for _, id := range referred {
		if err := f.setBlobAside(dir, id); err != nil {
			return err
		}
	}
	return f.files.WriteIn(dir, func(w io.Writer) (string, error) {
		return sessionID + ".jsonl", f.writeLog(ctx, w, sessionID)
	})
}

// setBlobAside passes over a blob that has not reached this hub.
func (f *Fleet) setBlobAside(dir, blobID string) error {
	file, err := f.hub.Blobs.File(blobID)
	if fault.KindOf(err) == fault.NotFound {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return f.files.WriteIn(dir, func(w io.Writer) (string, error) {
		_, err := io.Copy(w, file)
		return blobID, err
	})
}

func (f *Fleet) writeLog(ctx context.Context, to io.Writer, sessionID string) error {
	for after, more := int64(0), true; more; {
		records, follows, err := f.hub.Store.Events(ctx, sessionID, after, "", pageLength)
		if err != nil {
			return err
		}
		var lines bytes.Buffer
		for _, r := range records {
			lines.Write(r.Data)
			lines.WriteByte('\n')
			after = r.Event.Seq
		}
		if _, err := lines.WriteTo(to); err != nil {
			return err
		}
		more = follows
	}
	return nil
}

// purgeAside removes the copies of some of a machine's sessions that were set aside earlier.
func (f *Fleet) purgeAside(machineID string, sessionIDs []string) error {
	top := path.Join(AsideFolder, machineID)
	times, err := f.files.List(top)
	if err != nil {
		return err
	}
	for _, when := range times {
		// A file manager may have left a hidden file among the folders.
		if strings.HasPrefix(when, ".") {
			continue
		}
		if err := f.purgeFolder(path.Join(top, when), sessionIDs); err != nil {
			return err
		}
	}
	return nil
}

// purgeFolder removes sessions from one folder that setAside wrote, with the blobs that no other log there names.
func (f *Fleet) purgeFolder(dir string, sessionIDs []string) error {
	names, err := f.files.List(dir)
	if err != nil {
		return err
	}
	var purged, kept, unnamed []string
	for _, name := range names {
		id, isLog := strings.CutSuffix(name, ".jsonl")
		switch {
		case blobs.Valid(name):
			unnamed = append(unnamed, name)
		case isLog && slices.Contains(sessionIDs, id):
			purged = append(purged, name)
		case isLog:
			kept = append(kept, name)
		}
	}
	if len(purged) == 0 {
		return nil
	}
	for _, name := range kept {
		log, err := durable.ReadFile(f.files, path.Join(dir, name))
		if err != nil {
			return err
		}
		unnamed = slices.DeleteFunc(unnamed, func(id string) bool { return bytes.Contains(log, []byte(id)) })
	}
	for _, name := range slices.Concat(unnamed, purged) {
		if err := f.files.Remove(path.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
