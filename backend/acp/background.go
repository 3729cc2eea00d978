package acp

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"switchboard/backend/agents/presets"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

const (
	// lookEvery is how often the commands that an idle agent has left running are looked for.
	lookEvery = 3 * time.Second
	// timerSlack is how long after its time an idle agent's timer may still fire.
	timerSlack = 2 * time.Minute
	// backgroundLimit bounds the timers, and the commands, that are reported.
	backgroundLimit = 20
	titleLimit      = 200
	// announceDelay is how much earlier than its announcement a command may have started.
	announceDelay = time.Second
)

// The methods of the conversation in this file are called with its mu held, but for watchBackground.

// background is what an agent keeps going between its turns. The conversation's mu guards it.
type background struct {
	timers []presets.Timer
	// firstCommand is when the agent first ran a command. Whatever began since then and still runs is its work.
	// Its own helpers, such as MCP servers, began earlier.
	firstCommand time.Time
	commands     []string
	idleSince    time.Time
}

// noteCommand notes the earliest time at which a command that has just been announced may have started.
func (c *conversation) noteCommand(t *call) {
	if !t.began.IsZero() {
		return
	}
	t.began = time.Now().Add(-announceDelay)
	if t.began.Before(c.promptAt) {
		// The system rounds start times down.
		t.began = c.promptAt.Add(-20 * time.Millisecond)
	}
	if c.background.firstCommand.IsZero() {
		c.background.firstCommand = t.began
		c.process.SetHelping(proc.Helping{Since: t.began, Wrappers: c.program.Wrappers, Helpers: c.program.Helpers})
	}
}

// openCommands returns the calls that run a command and that the agent has not reported as ended, by their ids.
func (c *conversation) openCommands() map[string]*call {
	open := maps.Clone(c.calls)
	maps.DeleteFunc(open, func(_ string, t *call) bool { return t.began.IsZero() || t.Status != sessions.ToolRunning })
	return open
}

// killOpenCommands is for a turn that was stopped. An agent may end that, and leave its command running.
func (c *conversation) killOpenCommands() {
	for _, t := range c.openCommands() {
		c.process.KillStartedSince(c.background.firstCommand, t.began)
	}
}

// leaveOpenCommands is for a turn that ended by itself, whose open calls would otherwise show as stopped.
func (c *conversation) leaveOpenCommands() {
	if len(c.background.commands) == 0 {
		return
	}
	for id, t := range c.openCommands() {
		t.Status = sessions.ToolCompleted
		t.Output = paragraphs(t.Output, "[It goes on in the background.]")
		c.report(id, t)
	}
}

func (b *background) clearTimer(id string) {
	b.timers = slices.DeleteFunc(b.timers, func(t presets.Timer) bool { return t.ID == id })
}

// fire drops the timers that are due, and names one of them.
func (b *background) fire(now time.Time) (name string) {
	b.timers = slices.DeleteFunc(b.timers, func(t presets.Timer) bool {
		due := !t.Due.IsZero() && t.Due.Before(now.Add(time.Second))
		if due {
			name = "its timer “" + sessions.Cut(t.Title, titleLimit) + "”"
		}
		return due
	})
	return name
}

// expire drops the timers that can fire no more. One that came due during a turn fires after that.
func (b *background) expire(now time.Time) {
	b.timers = slices.DeleteFunc(b.timers, func(t presets.Timer) bool {
		end := cmp.Or(t.Due, t.Expires)
		return !end.IsZero() && now.Sub(end) > timerSlack && now.Sub(b.idleSince) > timerSlack
	})
}

func (b *background) list() []sessions.Background {
	var all []sessions.Background
	for _, timer := range b.timers[:min(len(b.timers), backgroundLimit)] {
		timer.Title = sessions.Cut(timer.Title, titleLimit)
		timer.Schedule = sessions.Cut(timer.Schedule, titleLimit)
		all = append(all, timer.Background)
	}
	for _, line := range b.commands[:min(len(b.commands), backgroundLimit)] {
		title := sessions.Cut(strings.ToValidUTF8(line, "\uFFFD"), titleLimit)
		all = append(all, sessions.Background{Kind: sessions.BackgroundCommand, Title: title})
	}
	return all
}

func (c *conversation) noteTimers(news presets.CallNews) {
	b := &c.background
	switch {
	case c.options.Replay:
		return
	case news.SetTimer != nil:
		b.clearTimer(news.SetTimer.ID)
		b.timers = append(b.timers, *news.SetTimer)
	case news.ClearTimer != "":
		b.clearTimer(news.ClearTimer)
	default:
		return
	}
	c.host.Background(b.list())
}

func (c *conversation) commandsSince(first time.Time) []string {
	return slices.DeleteFunc(c.process.StartedSince(first, c.program.Wrappers...), func(line string) bool {
		return slices.ContainsFunc(c.program.Helpers, func(helper string) bool { return strings.Contains(line, helper) })
	})
}

// awaitsCommand reports whether the agent holds its prompt open for a command whose call has ended.
func (c *conversation) awaitsCommand() bool {
	if !c.program.AwaitsCommands || c.background.firstCommand.IsZero() {
		return false
	}
	open := 0
	for _, t := range c.calls {
		if !t.began.IsZero() && !t.Finished() {
			open++
		}
	}
	// It does not wait for those of earlier turns, which it has detached.
	since := c.background.firstCommand
	if since.Before(c.promptAt) {
		since = c.promptAt
	}
	return len(c.commandsSince(since)) > open
}

// reportBackground looks for commands only between turns, since during one they may be a call's own.
func (c *conversation) reportBackground() {
	b := &c.background
	b.expire(time.Now())
	if !b.firstCommand.IsZero() {
		running := c.commandsSince(b.firstCommand)
		// A script that runs one short command after another keeps its name, so that the log does not fill with them.
		if len(running) != len(b.commands) || time.Since(b.idleSince) < lookEvery {
			b.commands = running
		}
	}
	c.host.Background(b.list())
}

// dropEnded takes the commands that have ended off the list, during a turn.
func (c *conversation) dropEnded() {
	b := &c.background
	if len(b.commands) > 0 {
		running := c.process.StartedSince(b.firstCommand, c.program.Wrappers...)
		b.commands = slices.DeleteFunc(b.commands, func(line string) bool { return !slices.Contains(running, line) })
	}
	c.host.Background(b.list())
}

func (c *conversation) lookAgain() {
	c.giveUpTellingIfLate()
	c.endIfQuiet()
	switch {
	case len(c.background.timers)+len(c.background.commands) == 0:
	case c.activity.inTurn:
		c.dropEnded()
	default:
		c.reportBackground()
	}
}

// watchBackground notices the end of what an agent has kept going, until the conversation ends.
func (c *conversation) watchBackground() {
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for {
		select {
		case <-c.Ended():
			return
		case <-ticker.C:
		}
		c.locked(c.lookAgain)
	}
}
