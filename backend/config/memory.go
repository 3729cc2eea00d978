package config

import (
	"github.com/KimMachineGun/automemlimit/memlimit"
)

// agentBytes is about the most that a real agent's processes take.
const agentBytes = 570 << 20

// AgentsThatFit returns how many agents the machine's memory holds, or that of the container which the daemon runs in.
func AgentsThatFit() int {
	// Memory that is unknown counts as none.
	total, _ := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	return int(total / agentBytes)
}

// UsualMaxAgents leaves half of the memory to what agents run, and to agents that wait.
func UsualMaxAgents() int { return max(2, AgentsThatFit()/2) }
