// Package api binds each method in sessions/protocol to its handler. The router gets those of Machine, or on a
// team hub only those of Local. The server gets those of Services, which may use the router.
package api

import (
	"cmp"
	"context"
	"time"

	"switchboard/backend/rules"
	"switchboard/hub"
	"switchboard/hub/link"
	"switchboard/hub/network"
	"switchboard/hub/phone"
	"switchboard/hub/preview"
	"switchboard/hub/push"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// Local is what every daemon can be asked about itself, also through a hub that it has joined.
type Local struct {
	Hub   *hub.Hub
	Rules *rules.Book
	// ClaudeSettings is the path of Claude Code's settings.json.
	ClaudeSettings string
}

// Handlers returns those of every router.
func (l Local) Handlers() []hub.Handler {
	return []hub.Handler{
		hub.Handle(protocol.RuleList, l.listRules),
		hub.Handle(protocol.RuleOffers, l.offers),
	}
}

// Services is what every hub has, a team hub too. None is nil.
type Services struct {
	Hub      *hub.Router
	Rules    *rules.Book
	Network  *network.Listener
	Phone    *phone.Access
	Push     *push.Pusher
	Fleet    *link.Fleet
	Uplinks  *link.Uplinks
	Previews *preview.Server
	Restart  Restarter
	Service  SystemService
	// Demo returns a one-time link to the demo.
	Demo func(context.Context) (string, error)
	// Stop begins to shut the daemon down.
	Stop func()
	// CheckProfile refuses the name of a profile that this hub knows not to exist.
	CheckProfile func(name string) error
	// Home is the daemon's folder, and Address where it listens on loopback, as HOST:PORT.
	Home, Address string
	// Database names that of a team hub.
	Database  string
	StartedAt time.Time
}

// Handlers returns those of every server.
func (s Services) Handlers() []hub.Handler {
	return []hub.Handler{
		hub.Handle(protocol.HubPing, ping),
		hub.Handle(protocol.HubStatus, s.status),
		hub.Handle(protocol.HubStop, s.stop),
		hub.Handle(protocol.HubListen, s.listen),
		hub.Handle(protocol.HubCheckRestart, s.checkRestart),
		hub.Handle(protocol.HubRestart, s.restart),
		hub.Handle(protocol.HubCancelRestart, s.cancelRestart),
		hub.Handle(protocol.ServiceStatus, s.serviceStatus),
		hub.Handle(protocol.ServiceInstall, s.installService),
		hub.Handle(protocol.ServiceUninstall, s.removeService),
		hub.Handle(protocol.DemoStart, s.startDemo),

		hub.Handle(protocol.SessionList, s.listSessions),
		hub.Handle(protocol.SessionGet, s.getSession),
		hub.Handle(protocol.SessionTranscript, s.transcript),
		hub.Handle(protocol.SessionEvents, s.events),
		hub.Handle(protocol.SessionTree, s.tree),
		hub.Handle(protocol.SessionLocate, s.locate),
		hub.Handle(protocol.SessionSearch, s.search),
		hub.Handle(protocol.SessionStats, s.stats),
		hub.Handle(protocol.SessionFork, s.fork),
		hub.Handle(protocol.SessionClone, s.clone),
		hub.Handle(protocol.SessionExport, s.export),
		hub.Handle(protocol.TrashEmpty, s.emptyTrash),
		hub.Handle(protocol.TurnGet, s.getTurn),
		hub.Handle(protocol.TurnList, s.listTurns),
		hub.Handle(protocol.InteractionList, s.listInteractions),
		hub.Handle(protocol.ReviewList, s.listReviews),
		hub.Handle(protocol.ReviewRead, s.markRead),
		hub.Handle(protocol.ReviewContinue, s.continueAll),
		hub.Handle(protocol.CostGet, s.costs),
		hub.Handle(protocol.MemoryWhy, s.why),
		hub.Handle(protocol.PreviewOpen, s.openPreview),

		hub.Handle(protocol.RuleAdd, s.addRule),
		hub.Handle(protocol.RuleAddAll, s.addRules),
		hub.Handle(protocol.RuleRemove, s.removeRule),
		hub.Handle(protocol.RulePreview, s.previewRules),
		hub.Handle(protocol.RulePropose, s.proposeRules),
		hub.Handle(protocol.AuditSummary, s.summarizeAudit),
		hub.Handle(protocol.AuditList, s.listAudit),
		hub.Handle(protocol.AuditExport, s.exportAudit),

		hub.Handle(protocol.MachineList, s.listMachines),
		hub.Handle(protocol.MachineRename, s.rename),
		hub.Handle(protocol.MachineDismiss, s.dismissNotice),
		hub.Handle(protocol.MachineForget, s.forgetMachine),
		hub.Handle(protocol.TicketCreate, s.ticket),
		hub.Handle(protocol.InviteCreate, s.invite),
		hub.Handle(protocol.InviteList, s.listInvites),
		hub.Handle(protocol.InviteCancel, s.cancelInvite),
		hub.Handle(protocol.DeviceList, s.listDevices),
		hub.Handle(protocol.DeviceRevoke, s.revoke),

		hub.Handle(protocol.PhoneGet, s.getPhone),
		hub.Handle(protocol.PhoneUseTailscale, s.useTailscale),
		hub.Handle(protocol.PhoneUseDomain, s.useDomain),
		hub.Handle(protocol.PhoneTurnOff, s.turnPhoneOff),
		hub.Handle(protocol.PhoneTest, s.testPhone),
		hub.Handle(protocol.PushGet, s.getPush),
		hub.Handle(protocol.PushSubscribe, s.subscribePush),
		hub.Handle(protocol.PushUnsubscribe, s.unsubscribePush),
		hub.Handle(protocol.PushTest, s.testPush),
		hub.Handle(protocol.PushLooking, s.noteLooking),

		hub.Handle(protocol.LinkJoin, s.join),
		hub.Handle(protocol.LinkList, s.listJoined),
		hub.Handle(protocol.LinkLeave, s.Uplinks.Leave),
		hub.Handle(protocol.LinkSetTerminals, s.Uplinks.SetTerminals),
		hub.Handle(protocol.LinkOpen, s.Fleet.Open),
		hub.Handle(protocol.LinkAppend, s.Fleet.Append),
		hub.Handle(protocol.LinkDiscard, s.Fleet.Discard),
		hub.Handle(protocol.LinkPurge, s.Fleet.Purge),
		hub.Handle(protocol.LinkSubscribed, s.Fleet.Subscribed),
		hub.Handle(protocol.LinkRead, s.tellWhatWasRead),
		hub.Handle(protocol.LinkClose, s.Fleet.Leave),
	}
}

// pageSize applies a default and a cap to the limit that a caller gave.
func pageSize(limit, usual, most int) (int, error) {
	if limit < 0 {
		return 0, fault.Invalid.Errorf("limit cannot be negative")
	}
	return min(cmp.Or(limit, usual), most), nil
}
