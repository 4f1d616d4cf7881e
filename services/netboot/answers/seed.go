package answers

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"drover/models/protocol"
	"drover/models/spec"
)

// file is one for the new system, with the fields of cloud-init's write_files.
type file struct {
	Path    string `yaml:"path"`
	Mode    string `yaml:"permissions"`
	Content string `yaml:"content"`
}

const (
	joinScript  = "/var/lib/drover-join.sh"
	joinService = "drover-join.service"
)

// joinFiles try to install the agent until that works, across reboots too. The script, which holds the token, then removes itself.
func (s System) joinFiles() []file {
	return []file{
		{joinScript, "0600", "until " + s.Join + "\ndo sleep 10; done\nrm -f " + joinScript + "\n"},
		{"/etc/systemd/system/" + joinService, "0644", `[Unit]
Description=Install Drover's agent
Wants=network-online.target
After=network-online.target
ConditionPathExists=` + joinScript + `

[Service]
ExecStart=/bin/sh ` + joinScript + `

[Install]
WantedBy=multi-user.target
`},
	}
}

// checked cleans a copy of what should be clean already: these files run as root, so a caller's slip must not reach them.
func (s System) checked() (System, error) {
	var errs spec.Errors
	var err error
	errs.Nest("hostname", CheckHostname(s.Hostname))
	s.SSHKeys, err = CleanSSHKeys(s.SSHKeys)
	errs.Nest("ssh_keys", err)
	if s.Network != nil {
		n := *s.Network
		n.Interfaces = append([]spec.Interface(nil), n.Interfaces...)
		s.Network = &n
		errs.Nest("network", CleanNetwork(&n))
	}
	s.BootMAC = spec.CleanMAC(s.BootMAC)
	return s, errs.Err()
}

// Seed returns cloud-init's NoCloud files for a system.
func Seed(s System) (seed protocol.Seed, err error) {
	if s, err = s.checked(); err != nil {
		return seed, err
	}
	short, _, dotted := strings.Cut(s.Hostname, ".")
	type user struct {
		Name string   `yaml:"name"`
		Keys []string `yaml:"ssh_authorized_keys,omitempty"`
	}
	config := struct {
		Hostname    string     `yaml:"hostname"`
		FQDN        string     `yaml:"fqdn,omitempty"`
		Hosts       string     `yaml:"manage_etc_hosts"`
		DisableRoot bool       `yaml:"disable_root"`
		Passwords   bool       `yaml:"ssh_pwauth"`
		Users       []user     `yaml:"users"`
		Files       []file     `yaml:"write_files"`
		Commands    [][]string `yaml:"runcmd"`
	}{
		Hostname: short, Hosts: "localhost", Users: []user{{"root", s.SSHKeys}},
		Files:    append(s.joinFiles(), file{"/etc/cloud/cloud.cfg.d/99_drover.cfg", "0644", "datasource_list: [ NoCloud ]\n"}),
		Commands: [][]string{{"systemctl", "enable", "--now", "--no-block", joinService}},
	}
	if dotted {
		config.FQDN = s.Hostname
	}
	var errs [3]error
	seed.MetaData, errs[0] = encode(map[string]string{"instance-id": s.InstanceID.String(), "local-hostname": s.Hostname})
	seed.UserData, errs[1] = encode(config)
	seed.UserData = "#cloud-config\n" + seed.UserData
	// With neither, there is no file, and cloud-init asks by DHCP on the first card that has a link.
	if s.Network == nil && s.BootMAC != "" {
		plan := netplan{Version: 2}
		card := device{DHCP: true}
		card.Match.MAC = s.BootMAC
		plan.Ethernets = map[string]device{"boot": card}
		seed.NetworkConfig, errs[2] = encode(plan)
	} else if s.Network != nil {
		seed.NetworkConfig, errs[2] = encode(newNetplan(s.Network))
	}
	return seed, errors.Join(errs[:]...)
}

// encode quotes all text, as cloud-init reads YAML 1.1, in which a MAC can be a number and a host named "no" is false.
func encode(value any) (string, error) {
	var root yaml.Node
	if err := root.Encode(value); err != nil {
		return "", err
	}
	var quote func(*yaml.Node)
	quote = func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && n.ShortTag() == "!!str" {
			n.Style = yaml.DoubleQuotedStyle
		}
		for i, child := range n.Content {
			// The encoder itself quotes a key such as "on", and a name cannot begin with a digit.
			if n.Kind != yaml.MappingNode || i%2 == 1 {
				quote(child)
			}
		}
	}
	quote(&root)
	text, err := yaml.Dump(&root, yaml.WithIndent(2), yaml.WithLineWidth(-1))
	return string(text), err
}
