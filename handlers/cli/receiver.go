package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/alerts"
)

var (
	receiverNoun = noun{"receiver", "receivers", spec.PermitAdmin, spec.PermitAdmin}
	deliveryNoun = noun{"delivery", "deliveries", spec.PermitAdmin, spec.PermitAdmin}
)

func receiverStatus(r models.Receiver) string {
	if r.Spec.Disabled {
		return "disabled"
	}
	return cmp.Or(r.Fault, "ok")
}

func newReceiverCommand() *cobra.Command {
	n := receiverNoun
	return n.command("Say where alerts go: webhooks, Slack and e-mail",
		listVerb(n, alerts.ReceiverSchema, table[models.Receiver]{"ID,NAME,TYPE,TARGET,FIRING,PENDING,STATUS", func(r models.Receiver) []string {
			return []string{shortID(r.ID), r.Name, string(r.Spec.Type), r.Target, strconv.Itoa(r.Firing), strconv.Itoa(r.Pending), receiverStatus(r)}
		}}),
		showDefinitionVerb(n, "Show a receiver, without its URL and secret", func(out *screen, r models.Receiver) {
			out.grid(
				[]string{"Name:", r.Name},
				[]string{"ID:", r.ID.String()},
				[]string{"Version:", strconv.Itoa(r.Version)},
				[]string{"Target:", r.Target},
				[]string{"Status:", receiverStatus(r)},
				[]string{"Firing:", strconv.Itoa(r.Firing)},
				[]string{"Pending:", strconv.Itoa(r.Pending)},
			)
		}, func(r models.Receiver) (any, string) { return withYAML(r.Spec) }),
		newReceiverCreateCommand(), newReceiverUpdateCommand(),
		saveVerb(n, "A URL or a secret that is left out, or reads "+spec.Hidden+", stays as it is."),
		newReceiverTestCommand(),
		deleteVerb(n, "A deleted receiver loses its secrets and its deliveries."),
	)
}

// receiverFlags each set one field of a receiver. The name --url is taken, and a URL is a secret.
var receiverFlags = []struct{ name, field, help string }{
	{"type", "type", "the `type`: " + strings.Join(spec.ByWebhook.Choices(), ", ")},
	{"url-file", "url", "a `file`, or - for standard input, with the URL of the webhook or of Slack"},
	{"secret-file", "secret", "a `file`, or - for standard input, with the secret that signs a webhook, or the mail server's password"},
	{"kind", "kinds", "the `kinds` to tell of, or else all: " + strings.Join(spec.AlertDrift.Choices(), ", ")},
	{"tag", "tags", "tell only of nodes with any of these `tags`"},
	{"after", "wait", "the `time` for which a trouble, or its end, must last before it is told (default " + spec.DefaultAlertWait.String() + ")"},
	{"smtp", "smtp", "the mail server's `host`, with or without a port"},
	{"security", "security", "the `encryption` of mail: " + strings.Join(spec.MailTLS.Choices(), ", ")},
	{"user", "user", "the mail server's `user`"},
	{"from", "from", "the sender's `address`"},
	{"to", "to", "the `addresses` to mail"},
	{"ca-file", "ca", "a PEM `file` with an authority to trust in place of the system's"},
	{"description", "description", "`text` that says what it is for"},
}

func declareReceiver(cmd *cobra.Command) (names []string) {
	for _, f := range receiverFlags {
		cmd.Flags().StringArray(f.name, nil, f.help)
		names = append(names, f.name)
	}
	cmd.Flags().Bool("disabled", false, "send nothing for now")
	return append(names, "disabled")
}

// editReceiver lays the flags that were given over a receiver. A blank one clears its field.
func editReceiver(s *session, r spec.Receiver) (out spec.Receiver, err error) {
	flags := s.cmd.Flags()
	form := url.Values{
		"type": {string(r.Type)}, "tags": r.Tags, "wait": {r.Wait.String()}, "smtp": {r.SMTP}, "security": {string(r.Security)}, "user": {r.User},
		"from": {r.From}, "to": r.To, "ca": {r.CA}, "description": {r.Description}, "disabled": {strconv.FormatBool(r.Disabled)},
	}
	for _, kind := range r.Kinds {
		form.Add("kinds", string(kind))
	}
	if flags.Changed("disabled") {
		form.Set("disabled", flags.Lookup("disabled").Value.String())
	}
	for _, f := range receiverFlags {
		if !flags.Changed(f.name) {
			continue
		}
		form[f.field], _ = flags.GetStringArray(f.name) // it is declared as one
		if path := form.Get(f.field); strings.HasSuffix(f.name, "-file") && path != "" {
			text, err := readSecret(s, path, false)
			if err != nil {
				return out, err
			}
			form.Set(f.field, text)
		}
		if (f.field == "url" || f.field == "secret") && form.Get(f.field) == "" {
			return out, fmt.Errorf("--%s is empty", f.name)
		}
	}
	err = spec.DecodeForm(form, &out)
	out.Secret = form.Get("secret") // with any spaces that it has
	return out, err
}

func newReceiverCreateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME --type TYPE", Short: "Make a receiver", Args: arguments(1, 1),
		Long: "URLs and secrets are never arguments. At a terminal, - prompts for them.",
		Example: "  drover receiver create chat --type slack --url-file -\n" +
			"  drover receiver create pager --type webhook --url-file hook.url --secret-file hook.key --kind node_offline --tag production\n" +
			"  drover receiver create ops --type email --smtp smtp.example.com --user drover --secret-file - --from drover@example.com --to ops@example.com",
	}
	declareReceiver(cmd)
	_ = cmd.MarkFlagRequired("type") // it fails only for a flag that is not declared
	p := declarePreview(cmd)
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		in, err := editReceiver(s, spec.Receiver{})
		if err != nil {
			return err
		}
		return p.create(s, receiverNoun, args[0], in)
	})
}

func newReceiverUpdateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "update RECEIVER", Short: "Change some of a receiver's settings", Args: arguments(1, 1),
		Long:    "The others stay. A new mail server needs the password again.",
		Example: "  drover receiver update pager --after 5m\n  drover receiver update pager --disabled",
	}
	cmd.MarkFlagsOneRequired(declareReceiver(cmd)...)
	save := declareSave(cmd, receiverNoun)
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		stored, err := fetch[models.Receiver](s.client, get(receiverNoun.path(args[0])))
		if err != nil {
			return err
		}
		in, err := editReceiver(s, stored.value.Spec)
		if err != nil {
			return err
		}
		return unplaced(save.text(s, stored.value.ID.String(), jsonOf(in)))
	})
}

func newReceiverTestCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "test RECEIVER", Short: "Send a test alert, and fail unless it arrives", Args: arguments(1, 1)}
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		got, err := fetch[models.Delivery](s.client, request{method: http.MethodPost, path: receiverNoun.path(args[0]) + "/test"})
		if err != nil {
			return err
		}
		d := got.value
		if err := s.print(got, func(out *screen) { out.line("The test of %s: %s (%s).", d.Receiver, d.State, d.Result) }); err != nil || d.State == models.DeliveryDelivered {
			return err
		}
		return exitStatus(1)
	})
}

func newDeliveryCommand() *cobra.Command {
	n := deliveryNoun
	retry := &cobra.Command{Use: "retry DELIVERY", Short: "Try a failed or pending delivery again now", Args: arguments(1, 1)}
	return n.command("Read the log of alerts sent",
		listVerb(n, alerts.DeliverySchema, table[models.Delivery]{"ID,RAISED,RECEIVER,STATE,ATTEMPTS,ALERT,RESULT", func(d models.Delivery) []string {
			return []string{shortID(d.ID), clock(d.CreatedAt), d.Receiver, string(d.State), strconv.Itoa(d.Attempts), d.Alert.Summary, d.Result}
		}}),
		showVerb(n, "Show a delivery with its alert", drawDelivery),
		clientCommand(retry, n.edits, func(s *session, args []string) error {
			return present(s, request{method: http.MethodPost, path: n.path(args[0]) + "/retry"}, func(out *screen, d models.Delivery) {
				out.line("Sending it to %s again.", d.Receiver)
			})
		}),
	)
}

func drawDelivery(out *screen, d models.Delivery) {
	rows := [][]string{
		{"ID:", d.ID.String()}, {"Alert:", d.Alert.Summary}, {"Receiver:", d.Receiver}, {"Raised:", clock(d.CreatedAt)},
		{"State:", string(d.State)}, {"Attempts:", strconv.Itoa(d.Attempts)}, {"Result:", d.Result},
	}
	if d.NextAttemptAt != nil {
		rows = append(rows, []string{"Next attempt:", clock(*d.NextAttemptAt)})
	}
	out.grid(rows...)
	table[models.AlertItem]{"NAME,SINCE,DETAIL", func(i models.AlertItem) []string { return []string{i.Name, clock(i.Since), oneLine(i.Detail)} }}.section(out, d.Alert.Items)
}
