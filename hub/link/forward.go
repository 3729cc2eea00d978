package link

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// catchUpTime bounds the wait for a mirror to show what a call did.
const catchUpTime = 10 * time.Second

// Forward runs a method on a machine. It returns once the mirror shows what the method did, so that the caller can read that.
func (f *Fleet) Forward(ctx context.Context, machineID string, actor sessions.Actor, call protocol.Call) (json.RawMessage, error) {
	link := f.linkOf(machineID)
	if link == nil {
		return nil, f.offline(ctx, machineID, "nothing was sent to it")
	}
	request := forwardedCall{Method: call.Name, Params: call.Raw, Actor: actor}
	upload, err := f.addBlobs(&request, call)
	if err != nil {
		return nil, err
	}
	defer f.lend(machineID, request.Blobs)()
	// After a failure it stays for a repeat, until the next purge or sweep.
	defer f.hub.Blobs.Release(upload)

	var done outcome
	wait := link.Peer.Begin(ctx, methodCall, request, &done)
	// The machine keeps the order from here on. But the next command finds a new session only once that is mirrored.
	if call.Route == protocol.AtHome {
		line.Leave(ctx)
	}
	if err := wait(); err != nil {
		return nil, f.explain(ctx, machineID, err)
	}
	if upload != "" {
		f.removeUpload(ctx, upload)
	}
	// A method that ran at a session's home found that session listed here.
	isNew := call.Route != protocol.AtHome || done.SessionID != call.Target.SessionID
	if isNew && done.Seq > 0 {
		if err := f.awaitListing(ctx, f.member(machineID), link, done.SessionID); err != nil {
			return nil, err
		}
	}
	f.awaitMirror(ctx, link, done)
	// A mirror is out of sight before its rows and files are gone.
	if call.Name == protocol.SessionPurge.Name {
		f.hub.Store.AwaitPurges(ctx)
	}
	return done.Result, nil
}

// OpenStream opens a byte stream to a machine.
func (f *Fleet) OpenStream(machineID string) (net.Conn, error) {
	link := f.linkOf(machineID)
	if link == nil {
		return nil, fault.MachineOffline.Errorf("the machine is offline: try again when it is back")
	}
	return link.Peer.OpenStream()
}

func (f *Fleet) explain(ctx context.Context, machineID string, err error) error {
	dropped, isDrop := errors.AsType[*jsonrpc.Disconnected](err)
	switch {
	case !isDrop:
		return err
	case dropped.Sent:
		return fault.OutcomeUnknown.Errorf("the link to the machine dropped, so this may or may not have been done: " +
			"check once the machine is back, and repeat it if need be")
	}
	return f.offline(ctx, machineID, "nothing was sent to it")
}

// removeUpload drops a file that may hold all of a session's text, where no purge would find it.
func (f *Fleet) removeUpload(ctx context.Context, blobID string) {
	f.hub.Blobs.Release(blobID)
	if err := f.hub.Store.Collect(context.WithoutCancel(ctx), f.hub.Blobs, []string{blobID}); err != nil {
		f.hub.Log.Warn("an imported file was not removed", "error", err)
	}
}

func (f *Fleet) awaitMirror(ctx context.Context, link *downlink, done outcome) {
	if done.SessionID == "" {
		return
	}
	limit := time.After(catchUpTime)
	for {
		next := f.hub.NextCommit()
		seq, _, _ := f.hub.Store.Tip(ctx, done.SessionID)
		if done.isShownAt(seq) {
			return
		}
		select {
		case <-next:
		case <-limit:
			return
		case <-link.Peer.Context().Done():
			return
		case <-ctx.Done():
			return
		}
	}
}

// isShownAt reports whether a mirror that ends at seq shows the outcome. One that is gone ends at 0.
func (o outcome) isShownAt(seq int64) bool {
	if o.Seq == 0 {
		return seq == 0
	}
	return seq >= o.Seq
}

func (f *Fleet) offline(ctx context.Context, machineID, consequence string) error {
	machine, err := f.hub.Store.Machine(ctx, machineID)
	if err != nil {
		return err
	}
	advice := "Try again when it is back"
	if machine.DeviceID == "" {
		advice = "It has left this hub or was revoked, and has to join again"
	}
	return fault.MachineOffline.Errorf("%s is offline, so %s. %s", machine.Name, consequence, advice)
}

// addBlobs lists the blobs that a call names, and returns the one that it uses up, if any. The data of its
// attachments moves into blobs too, since it would hold up the link.
func (f *Fleet) addBlobs(request *forwardedCall, call protocol.Call) (upload string, _ error) {
	if call.Blobs == nil {
		return "", nil
	}
	params, err := call.Params()
	if err != nil {
		return "", err
	}
	named := call.Blobs(params)
	if named.Upload != "" {
		request.Blobs = append(request.Blobs, named.Upload)
	}
	for i := range named.Attachments {
		attached := &named.Attachments[i]
		if err := f.storeAttachment(attached); err != nil {
			return "", err
		}
		if attached.BlobID != "" {
			request.Blobs = append(request.Blobs, attached.BlobID)
		}
	}
	request.Params, err = jsonrpc.Marshal(params)
	return named.Upload, err
}

// storeAttachment makes sure that one is a blob of this hub's. What it cannot read it leaves for the method to refuse.
func (f *Fleet) storeAttachment(attached *protocol.AttachmentInput) error {
	if attached.BlobID != "" {
		return f.checkAttached(attached.BlobID)
	}
	data, err := base64.StdEncoding.DecodeString(attached.Data)
	if readable := err == nil && len(data) > 0; !readable {
		return nil
	}
	if attached.Type == sessions.ImageAttachment {
		if err := f.hub.CheckImage(data); err != nil {
			return err
		}
	}
	attached.Data = ""
	attached.BlobID, err = f.hub.Blobs.Put(data)
	return err
}

// checkAttached refuses a blob that is missing or too large, before it crosses the link.
func (f *Fleet) checkAttached(blobID string) error {
	file, err := f.hub.Blobs.File(blobID)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	return sessions.CheckFileSize(size)
}
