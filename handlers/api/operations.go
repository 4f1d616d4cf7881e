package api

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/operations"
)

func (s *server) mountOperations() {
	list(s, route{path: "/operations", id: "list-operations", summary: "List operations, newest first", needs: spec.PermitRead}, operations.Schema, s.Operations.List)
	show(s, route{path: "/operations/{ref}", id: "show-operation", summary: "Show an operation and how far it has got", needs: spec.PermitRead}, s.Operations.Get)
	listOf(s, route{path: "/operations/{ref}/nodes", id: "list-operation-nodes", summary: "List an operation's nodes, failures first", needs: spec.PermitRead},
		operations.NodeSchema, s.Operations.Nodes)
	handle(s, route{
		method: http.MethodPost, path: "/operations", id: "start-operation",
		summary: "Run a command, reboot or upgrade agents, in batches; a command or an uploaded binary needs author",
		needs:   spec.PermitOperate, orNeeds: spec.PermitAuthor, status: http.StatusAccepted, params: []*huma.Param{dryRunParam}, body: bodyOf[spec.FleetOperation](s),
	}, s.startOperation)
	handle(s, route{
		method: http.MethodPost, path: "/operations/{ref}/resume", id: "resume-operation", summary: "Let a halted operation go on; it needs what starting it did",
		needs: spec.PermitOperate, orNeeds: spec.PermitAuthor,
	}, func(c *call) (models.FleetOperation, error) { return s.Operations.Resume(c.ctx, c.actor, c.ref) })
	handle(s, route{
		method: http.MethodPost, path: "/operations/{ref}/cancel", id: "cancel-operation", summary: "Stop an operation, and the commands that it is running",
		needs: spec.PermitOperate, orNeeds: spec.PermitAuthor,
	}, func(c *call) (models.FleetOperation, error) { return s.Operations.Cancel(c.ctx, c.actor, c.ref) })

	node := param("node", "Only the result of the node with this name or id", oneText)
	limit := param("limit", "How many different results to return: by default 100, and at most 1,000", huma.Schema{Type: huma.TypeInteger})
	handle(s, route{
		method: http.MethodGet, path: "/operations/{ref}/results", id: "list-operation-results", summary: "Show an operation's output so far, grouped by identical result, failures first",
		needs: spec.PermitLogs, orNeeds: spec.PermitAuthor, params: []*huma.Param{node, limit},
	}, func(c *call) (models.OperationResults, error) {
		most, err := strconv.Atoi(cmp.Or(strings.TrimSpace(c.params.Get(limit.Name)), "0"))
		if err != nil {
			return models.OperationResults{}, spec.Invalid(limit.Name, "this is not a whole number")
		}
		return s.Operations.Results(c.ctx, c.actor, c.ref, c.params.Get(node.Name), most)
	})
}

func (s *server) startOperation(c *call) (started models.PlannedOperation, err error) {
	dryRun, err := c.dryRun()
	if err != nil {
		return started, err
	}
	started, err = withBody(c, func(in spec.FleetOperation) (models.PlannedOperation, error) {
		return s.Operations.Start(c.ctx, c.actor, in, dryRun)
	})
	if err == nil && !dryRun {
		c.echo.Response().Header().Set("Location", Prefix+"/operations/"+started.ID.String())
	}
	return started, err
}
