package api

import (
	"net/http"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/alerts"
)

var receiverKeys = []string{"type", "url", "secret", "kinds", "tags", "wait", "disabled", "smtp", "security", "user", "from", "to", "ca", "description"}

func (s *server) mountAlerts() {
	const admin = spec.PermitAdmin
	list(s, route{path: "/receivers", id: "list-receivers", summary: "List the receivers of alerts, without their URLs and secrets", needs: admin}, alerts.ReceiverSchema, s.Alerts.Receivers)
	show(s, route{path: "/receivers/{ref}", id: "show-receiver", summary: "Show a receiver, without its URL and secret", needs: admin}, s.Alerts.Receiver)
	remove(s, route{path: "/receivers/{ref}", id: "delete-receiver", summary: "Delete a receiver and its deliveries", needs: admin}, s.Alerts.DeleteReceiver)
	definition[spec.Receiver, models.Receiver]{
		noun: "receiver", path: "/receivers", save: s.Alerts.SaveReceiver, get: s.Alerts.Receiver,
		name: func(r models.Receiver) string { return r.Name }, needs: admin,
		unreadable: unquoted("a receiver's type is one of "+strings.Join(spec.ByWebhook.Choices(), ", ")+"; its kinds are a list of "+
			strings.Join(spec.AlertDrift.Choices(), ", ")+"; and its keys are "+strings.Join(receiverKeys, ", "), receiverKeys...),
	}.mount(s)
	handle(s, route{method: http.MethodPost, path: "/receivers/{ref}/test", id: "test-receiver", summary: "Send a test alert now; the delivery's state says whether it arrived", needs: admin},
		func(c *call) (models.Delivery, error) { return s.Alerts.Test(c.ctx, c.actor, c.ref) })

	list(s, route{path: "/deliveries", id: "list-deliveries", summary: "List the deliveries of alerts, newest first", needs: admin}, alerts.DeliverySchema, s.Alerts.Deliveries)
	show(s, route{path: "/deliveries/{ref}", id: "show-delivery", summary: "Show a delivery with its alert", needs: admin}, s.Alerts.Delivery)
	handle(s, route{method: http.MethodPost, path: "/deliveries/{ref}/retry", id: "retry-delivery", summary: "Try a failed or pending delivery again now", needs: admin},
		func(c *call) (models.Delivery, error) { return s.Alerts.Retry(c.ctx, c.actor, c.ref) })
}
