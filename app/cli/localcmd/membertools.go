package localcmd

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"switchboard/backend/sandbox"
	"switchboard/backend/teams"
	"switchboard/hub/client"
	"switchboard/internal/version"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// memberToolsCommand is the MCP server that an outside agent starts when it is a team's member.
func memberToolsCommand() *cobra.Command {
	return &cobra.Command{
		Use: teams.ServerCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			server := mcp.NewServer(&mcp.Implementation{Name: sessions.MemberServer, Version: version.Current}, nil)
			for _, tool := range teams.Tools() {
				server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema},
					callMemberTool)
			}
			return server.Run(cmd.Context(), &mcp.StdioTransport{})
		},
	}
}

// callMemberTool gives each call a connection, whose end tells the hub that the agent has given the call up.
func callMemberTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var progress sync.WaitGroup
	defer progress.Wait()
	ctx, done := context.WithCancel(ctx)
	defer done()
	if token := request.Params.GetProgressToken(); token != nil {
		progress.Go(func() { reportProgress(ctx, request.Session, token) })
	}
	text, err := forwardToHub(ctx, request.Params)
	if err != nil {
		text = err.Error()
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: err != nil}, nil
}

func forwardToHub(ctx context.Context, call *mcp.CallToolParamsRaw) (string, error) {
	if sandbox.IsInside() {
		return sandbox.CallTool(ctx, call.Name, call.Arguments)
	}
	locate := func(context.Context) (client.Endpoint, error) {
		return client.Endpoint{URL: os.Getenv(teams.URLVariable), Token: os.Getenv(teams.TokenVariable)}, nil
	}
	conn, err := client.Connect(ctx, locate, nil)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	params := protocol.MemberCallParams{Tool: call.Name, Arguments: call.Arguments}
	result, err := client.Call(ctx, conn, protocol.MemberCall, params)
	return result.Output, err
}

// reportProgress keeps an agent waiting: opencode gives up on a call that is silent for a minute, and Qwen Code
// after five.
func reportProgress(ctx context.Context, session *mcp.ServerSession, token any) {
	for count := 1.0; ; count++ {
		select {
		case <-time.After(15 * time.Second):
			// If this cannot be sent, neither can the result.
			_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count})
		case <-ctx.Done():
			return
		}
	}
}
