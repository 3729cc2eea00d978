package requestcmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/remotes"
	"switchboard/hub/client"
	"switchboard/internal/paging"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func inboxCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "List the approvals, plans and questions that wait for you, then held agents, pull requests' news and turns to review",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			fleet, err := hub.Fleet(ctx)
			if err != nil {
				return err
			}
			requests, askers, err := answerable(ctx, hub, fleet)
			if err != nil {
				return err
			}
			switch {
			case asJSON:
				return output.JSON(protocol.InteractionsResult{
					Interactions: requests,
					Page:         paging.Page{Total: len(requests)},
				})
			case len(requests) == 0:
				output.Remark("No request is waiting for you.")
				// A file that cannot be read is reported by the commands that need it.
				saved, _ := remotes.Saved{Home: hub.Home}.List()
				if len(saved) > 0 && !hub.Remote {
					output.Remark("The hubs that `switchboard hubs` lists have inboxes of their own: add --hub NAME.")
				}
			default:
				if err := printInbox(fleet, requests, askers); err != nil {
					return err
				}
			}
			return printBelowRequests(ctx, hub, fleet)
		}),
	}
	cmdflag.JSON(cmd, &asJSON)
	return cmd
}

// answerable returns the pending requests and their sessions, without those of a machine that has left.
func answerable(
	ctx context.Context, hub *connection.Hub, fleet connection.Fleet,
) ([]sessions.Interaction, map[string]sessions.Session, error) {
	requests, err := hub.Pending(ctx, "")
	if err != nil {
		return nil, nil, err
	}
	askers := map[string]sessions.Session{}
	for _, request := range requests {
		if _, known := askers[request.SessionID]; known {
			continue
		}
		askers[request.SessionID], err = hub.GetSession(ctx, request.SessionID)
		if err != nil {
			return nil, nil, err
		}
	}
	hasLeft := func(request sessions.Interaction) bool {
		home := fleet.HomeOf(askers[request.SessionID])
		return !home.Online && home.DeviceID == ""
	}
	return slices.DeleteFunc(requests, hasLeft), askers, nil
}

func printInbox(fleet connection.Fleet, requests []sessions.Interaction, askers map[string]sessions.Session) error {
	for i, request := range requests {
		requests[i].CreatedAt = fleet.Clock(askers[request.SessionID], request.CreatedAt)
	}
	slices.SortStableFunc(requests, func(a, b sessions.Interaction) int { return a.CreatedAt.Compare(b.CreatedAt) })
	rows := output.Table{{"ID", "KIND", "WAITING", "SESSION", "AGENT", "MACHINE", "REQUEST"}}
	for _, request := range requests {
		session := askers[request.SessionID]
		rows.Add(output.ShortID(request.ID), string(request.Kind), output.Age(request.CreatedAt),
			output.ShortID(session.ID), session.Agent, fleet.Label(session), render.Gist(request))
	}
	defer output.Remark("Read one in full with `switchboard show ID`.")
	return fleet.Trim(rows).Print()
}

func printBelowRequests(ctx context.Context, hub *connection.Hub, fleet connection.Fleet) error {
	live, err := hub.LiveSessions(ctx)
	if err != nil {
		return err
	}
	if held := holds(live); len(held) > 0 {
		fmt.Println()
		if err := printHolds(fleet, held); err != nil {
			return err
		}
	}
	if err := printPullNews(fleet, live); err != nil {
		return err
	}
	unread, err := client.Call(ctx, hub, protocol.ReviewList, protocol.ListReviewsParams{})
	if err != nil || unread.Total == 0 {
		return err
	}
	if left := unread.Total - len(unread.Reviews); left > 0 {
		defer output.Remark("There are %d more to review: `switchboard review` lists all %d.", left, unread.Total)
	}
	fmt.Println()
	return printReviews(fleet, unread)
}
