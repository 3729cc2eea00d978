package acp

import (
	"cmp"
	"maps"
	"math"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agents/presets"
)

// The functions of this file are called with the conversation's mu held.

func (c *conversation) addTokens(input, output int64) {
	covered := min(c.guess.unreported, input+output)
	c.guess.unreported -= covered
	c.usage.UnreportedTokens -= covered
	c.usage.InputTokens += input
	c.usage.OutputTokens += output
	c.host.Usage(c.usage)
}

// countAnswer takes in the tokens that the answer to a prompt reports.
func (c *conversation) countAnswer(input, output int64) {
	if !c.program.TotalsTokens {
		c.addTokens(input, output)
		return
	}
	c.addTokens(max(0, input-c.totalInput), max(0, output-c.totalOutput))
	c.totalInput = input
	c.totalOutput = output
}

func (c *conversation) used(u sdk.SessionUsageUpdate) {
	c.addGuess(max(0, u.Used-c.usage.ContextUsed), c.readOwnLog())
	c.usage.ContextUsed = u.Used
	c.usage.ContextSize = u.Size
	if u.Cost != nil && !c.isMetered {
		c.countCost(u.Cost.Amount, u.Cost.Currency)
	}
	c.host.Usage(c.usage)
}

func (c *conversation) countCost(total float64, currency string) {
	// A resumed agent may carry on from all, part or none of the earlier total, and does not say which.
	// Never letting the cost fall is wrong by one report at most, where adding could double it.
	reported := c.usage.Cost - c.usage.EstimatedCost
	c.uncounted = max(c.uncounted, reported-total)
	// Where there is an estimate, it shows which of the two is nearer the truth.
	if !c.costHeard && c.usage.EstimatedCost > 0 && math.Abs(total-c.usage.EstimatedCost) < math.Abs(total-c.usage.Cost) {
		c.uncounted = reported
	}
	c.costHeard = true
	c.usage.Cost = c.uncounted + total
	c.usage.EstimatedCost = 0
	c.usage.Currency = currency
	clear(c.estimated)
	c.program.mu.Lock()
	c.program.gaveCost = true
	c.program.mu.Unlock()
}

// estimate keeps the cost and the tokens running for an agent that reports them only as a turn ends.
func (c *conversation) estimate(request presets.Request) {
	rate := c.rateOf(request.Model)
	if rate == 0 {
		return
	}
	cost := rate * request.Output
	tokens := request.OutputTokens
	if !c.estimated[request.ID] {
		c.estimated[request.ID] = true
		cost += rate * request.Input
		tokens += request.InputTokens
	}
	c.addGuess(0, tokens)
	c.usage.Cost += cost
	c.usage.EstimatedCost += cost
	c.usage.Currency = cmp.Or(c.usage.Currency, "USD")
	c.host.Usage(c.usage)
	if helper := c.subagents[request.Parent]; helper != nil {
		helper.Cost += cost
		c.hearOfSubagent(presets.SubagentNews{CallID: request.Parent})
	}
}

// rateOf prefers what a model's requests have turned out to cost to its listed price.
func (c *conversation) rateOf(model string) float64 {
	c.program.mu.Lock()
	rate := c.program.rates[model]
	c.program.mu.Unlock()
	if listed := c.program.Dialect.ListedRate; rate == 0 && listed != nil {
		return listed(model, c.settings.model.descriptions)
	}
	return rate
}

func (c *conversation) learnRates(rates map[string]float64) {
	c.program.mu.Lock()
	defer c.program.mu.Unlock()
	if c.program.rates == nil {
		c.program.rates = map[string]float64{}
	}
	maps.Copy(c.program.rates, rates)
}
