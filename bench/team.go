package main

import (
	"context"
	"syscall"
	"time"

	"switchboard/e2e/doubles/clustertest"
	"switchboard/e2e/doubles/porttest"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// team measures two hubs on PostgreSQL behind HAProxy, with three machines.
func (b bench) team() []figure {
	ctx, postgres := context.Background(), must(clustertest.StartPostgres())
	defer postgres.Remove()
	inProcess := contender{start: func(string) server {
		return startOn(must(must(store.NewPostgres(must(postgres.NewDatabase()))).Open(ctx, func(why error) error { return why })))
	}}
	rate := interleaved(b.runs, []int{100_000}, func(events int) float64 {
		took, _ := race(inProcess, 1, events, 0)
		return float64(events) / took.Seconds() / 1000
	})

	url, front := must(postgres.NewDatabase()), porttest.FreeAddress()
	hubs, addresses := [2]*machine{b.newMachine(), b.newMachine()}, [2]string{porttest.FreeAddress(), porttest.FreeAddress()}
	launch := func(i int) { hubs[i].launch("hub", "--store", url, "--listen", addresses[i], "--advertise", front) }
	for i, hub := range hubs {
		defer hub.remove()
		launch(i)
	}
	balancer := must(clustertest.StartBalancer("../docs/machines.md", front, addresses))
	defer balancer.Stop()
	eventually(balancer.Settled)
	first := hubs[0]
	first.Client = must(client.Dial(ctx, first.locate))
	var boxes []*machine
	for _, name := range []string{"one", "two", "three"} {
		box := b.newMachine()
		defer box.remove()
		boxes = append(boxes, join(box.start(name), first))
	}
	figures := append([]figure{besideBlob(first, boxes[0])}, b.pathThrough("Team hub", first, boxes, new(postgres.PID()))...)

	var ids []string
	for _, box := range boxes {
		ids = append(ids, first.begin(1, box)...)
		first.send(ids[len(ids)-1], "stream 1000000 20")
	}
	remote := must(client.Redeem(ctx, must(invite.Parse(call[protocol.InviteResult](first, "invite/create", params{"role": "operator"}).Link)), "desk", "", false))
	desk := must(client.Dial(ctx, remote.Locate))
	defer desk.Close()
	// The fault is over when a client behind the balancer has changed a session on each machine.
	recovered := func() {
		for _, id := range ids {
			eventually(func() bool {
				time.Sleep(10 * time.Millisecond)
				return desk.Call(ctx, "session/update", params{"sessionId": id, "name": newID()}, &protocol.SessionResult{}) == nil
			})
		}
	}
	signals := []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL, syscall.SIGSTOP, 0}
	times := interleaved(b.runs, signals, func(signal syscall.Signal) float64 {
		active := 0
		if _, err := hubs[0].home.Address(); err != nil {
			active = 1
		}
		if signal == 0 {
			return timed(func() { postgres.Stop(syscall.SIGINT); check(postgres.Start()); recovered() }) / 1000
		}
		took := timed(func() {
			check(hubs[active].cmd.Process.Signal(signal))
			eventually(func() bool { _, err := hubs[1-active].home.Address(); return err == nil })
			recovered()
		})
		_, _ = hubs[active].cmd.Process.Kill(), hubs[active].cmd.Wait()
		launch(active)
		return took / 1000
	})
	return append(figures, single("Team hub: events a second in-process, 1 subscriber", "thousands", rate[0]),
		figure{Work: "Team hub: from a fault until every machine obeys", Unit: "s", Names: []string{"SIGTERM", "kill", "freeze", "restart of PostgreSQL"}, Values: times})
}
