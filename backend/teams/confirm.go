package teams

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"switchboard/sessions"
)

// recheckLimit is how often a run that is about to complete runs its gates again.
const recheckLimit = 3

// confirmWorkflow is confirm for a workflow, whose one result is the workspace.
func (r *run) confirmWorkflow() error {
	results := []result{{outcome: pass}}
	if err := r.confirm(results); err != nil || results[0].passed() {
		return err
	}
	return errors.New(results[0].output)
}

// confirm waits for the members' own work, and turns each passed result that this has spoilt into a failed one.
// A result is that of the agent which it names, or else the workspace's.
func (r *run) confirm(results []result) error {
	for round := 0; slices.ContainsFunc(results, result.passed); round++ {
		r.awaitOwnWork("")
		if err := r.checkGoing(); err != nil {
			return err
		}
		rechecked := false
		for i, done := range results {
			if !done.passed() {
				continue
			}
			gates, err := r.outdatedGates(done.step)
			if err != nil {
				return err
			}
			problem, err := r.recheck(done.step, gates, round)
			if err != nil {
				return err
			}
			if problem != "" {
				results[i] = result{done.step, fail, problem}
			}
			rechecked = rechecked || len(gates) > 0
		}
		if !rechecked {
			break
		}
	}
	return nil
}

// recheck runs gates again on a result. It returns what is wrong with that, or "".
func (r *run) recheck(agentName string, gates []sessions.Step, round int) (problem string, _ error) {
	if len(gates) == 0 {
		return r.brokenOwnWork(agentName)
	}
	if round >= recheckLimit {
		return fmt.Sprintf("the gate %s was run again %d times, and a member still goes on changing the files",
			gates[0].Name, recheckLimit), nil
	}
	for _, gate := range gates {
		checked, err := r.gate(gate, agentName)
		if err != nil {
			return "", err
		}
		if !checked.passed() {
			return "the gate " + gate.Name + " failed on the files as they were after a member went on by itself", nil
		}
	}
	return "", nil
}

// outdatedGates returns the gates that passed on files which a member may since have changed by itself.
func (r *run) outdatedGates(agentName string) ([]sessions.Step, error) {
	var gates []sessions.Step
	for _, gate := range ofKind(flatten(r.plan.Steps), sessions.GateStep) {
		last := r.reached(gate.Name, agentName)
		if last.Outcome != pass {
			continue
		}
		woke, err := r.wokeSince(last)
		if err != nil {
			return nil, err
		}
		// What the log has stands, whatever has become of the files.
		if r.wasRepeated(last) || woke && !r.isCurrent(last) {
			gates = append(gates, gate)
		}
	}
	return gates, nil
}

// isCurrent reports whether the files are known to be those on which a gate ran.
func (r *run) isCurrent(gate sessions.Attempt) bool {
	head, err := r.Store.Head(r.ctx, cmp.Or(gate.SessionID, r.session.ID))
	if err != nil {
		return false
	}
	return len(r.Checkouts.Unchanged(r.ctx, sessions.System(), head.Session, r.session.ID, []string{gate.Tree})) > 0
}
