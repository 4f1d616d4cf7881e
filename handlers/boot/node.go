package boot

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"drover/handlers/hanlon"
	"drover/handlers/intake"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

// clientConfig is the settings that Hanlon's microkernel adopts.
type clientConfig struct {
	Interval     int    `json:"mk_checkin_interval"`
	Skew         int    `json:"mk_checkin_skew"`
	LogLevel     string `json:"mk_log_level"`
	IgnoredFacts string `json:"mk_fact_excl_pattern"`
}

func answerNode[T any](c echo.Context, command string, response T) error {
	success := hanlon.Success[T]{Resource: "ProjectHanlon::Slice::Node", Command: command, Result: "Ok", Code: http.StatusOK, Response: response}
	return c.JSON(http.StatusOK, struct {
		hanlon.Success[T]
		Config clientConfig `json:"client_config"`
	}{success, clientConfig{int(protocol.CheckinInterval.Seconds()), 1, "Logger::ERROR", `^(uptime|memoryfree|swapfree)`}})
}

// readJSON ignores the content type, since Hanlon's microkernel sends text/json.
func readJSON[T any](c echo.Context) (in T, err error) {
	body, err := readBody(c)
	if err != nil {
		return in, err
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return in, spec.Invalid("", "the body is not the JSON that this route takes: %s", err)
	}
	return in, nil
}

// readBody returns a fault that the sender may try again after, unless the body is too large.
func readBody(c echo.Context) ([]byte, error) {
	body, err := intake.Body{Lane: intake.Strangers, Limit: maxBody, Time: 30 * time.Second}.ReadFile(c.Response(), c.Request())
	if err != nil && !errors.As(err, new(*http.MaxBytesError)) {
		err = problem.New(http.StatusServiceUnavailable, "the body did not arrive whole, or there is no room for it; try again")
	}
	return body, err
}

// eitherName returns the MACs from mac_id or from hw_id, its older name.
func eitherName(macID, hwID string) (string, error) {
	if macID != "" && hwID != "" {
		return "", spec.Invalid("hw_id", "this is another name for mac_id; give only one")
	}
	return macID + hwID, nil
}

// identityIn reads a query. iPXE sends the serial in hex, as it does not escape every character.
func identityIn(c echo.Context) (id protocol.Identity, err error) {
	serial, err := hex.DecodeString(c.QueryParam("serial_hex"))
	if err != nil {
		return id, spec.Invalid("serial_hex", "this is not hexadecimal")
	}
	id = protocol.Identity{UUID: c.QueryParam("uuid"), Serial: cmp.Or(c.QueryParam("serial"), string(serial))}
	id.MACs, err = eitherName(c.QueryParam("mac_id"), c.QueryParam("hw_id"))
	return id, err
}

func (s *server) register(c echo.Context) error {
	in, err := readJSON[struct {
		protocol.Registration
		HardwareID string `json:"hw_id"`
	}](c)
	if err != nil {
		return err
	}
	if in.MACs, err = eitherName(in.MACs, in.HardwareID); err != nil {
		return err
	}
	for _, fact := range []string{"serial", "serialnumber", "mk_hw_sys_serial"} {
		in.Serial = cmp.Or(in.Serial, in.Facts[fact].Text())
	}
	node, err := s.Netboot.Register(c.Request().Context(), in.Registration)
	if err != nil {
		return err
	}
	// Anyone can ask, so the node is no more than its id.
	stub := struct {
		ID    uuid.UUID `json:"@uuid,omitzero"`
		Class string    `json:"@classname"`
		Noun  string    `json:"@noun"`
	}{node.ID, "ProjectHanlon::Node", "node"}
	return answerNode(c, "register_node", stub)
}

func (s *server) checkin(c echo.Context) error {
	id, err := identityIn(c)
	if err != nil {
		return err
	}
	if id == (protocol.Identity{}) {
		return spec.Invalid("mac_id", "a MAC, a serial or a UUID is required")
	}
	command, err := s.Netboot.Checkin(c.Request().Context(), id)
	if err != nil {
		return err
	}
	return answerNode(c, "checkin_node", command)
}

func (s *server) bootstrap(c echo.Context) error {
	return c.String(http.StatusOK, bootstrapScript(s.base(c)))
}

// boot answers even a fault with a script, which boots from disk.
func (s *server) boot(c echo.Context) error {
	text, err := s.bootScript(c)
	if err != nil {
		p := problem.From(err)
		if p.Status == http.StatusInternalServerError {
			s.Log.Error("a machine was sent to its disk, because of a fault", "from", c.RealIP(), "error", err)
		}
		text = diskScript(s.base(c), p.Detail)
	}
	return c.String(http.StatusOK, text)
}

func (s *server) bootScript(c echo.Context) (string, error) {
	id, err := identityIn(c)
	if err != nil {
		return "", err
	}
	mac := spec.CleanMAC(c.QueryParam("dhcp_mac"))
	boot, err := s.Netboot.Boot(c.Request().Context(), id, mac)
	switch base := s.base(c); {
	case err != nil:
		return "", err
	case boot.Stage == models.StageDiscovery:
		return discoveryScript(base, boot, id.UUID, mac)
	case boot.Stage == models.StageInstaller:
		return installerScript(base, boot)
	default:
		return diskScript(base, boot.Why), nil
	}
}
