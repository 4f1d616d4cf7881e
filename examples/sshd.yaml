# SSH by key for a list of people, on Debian or Ubuntu. Nobody else can log in, not even root,
# so list yourself. Someone taken off the list loses their keys and sudo, and keeps their files.
#
#   drover state check examples/sshd.yaml --param 'users={ada: {sudo: true, keys: ["ssh-ed25519 AAAA..."]}}'
kind: StateTemplate
name: sshd
spec:
  Description: SSH by key, for the listed users only.
  Parameters:
    users:
      Type: Json
      Description: "For each login name, a list of public keys, and sudo: true for an administrator."
  States:
    - ResourceType: Package
      Properties: {Name: [openssh-server, sudo]}

    - ResourceType: User
      ForEach: "{{ users }}"
      Properties: {Name: "{{ item.key }}", Shell: /bin/bash}

    # Keys are kept outside the home folders, where only this template can add one.
    - ResourceType: File
      Properties: {DestinationPath: /etc/ssh/authorized_keys, State: Directory, Mode: "0755", Purge: true}
    - ResourceType: File
      ForEach: "{{ users }}"
      Render: go
      Properties:
        DestinationPath: /etc/ssh/authorized_keys/{{ item.key }}
        Mode: "0644"
        Contents: |
          {{ join "\n" item.value.keys }}

    - ResourceType: File
      Render: go
      Properties:
        DestinationPath: /etc/sudoers.d/drover-admins
        Mode: "0440"
        Validate: visudo -cf %s
        Contents: |
          # Managed by Drover.
          {{- range $name, $user := .users }}{{ if get $user "sudo" | bool }}
          {{ $name }} ALL=(ALL:ALL) NOPASSWD: ALL
          {{- end }}{{ end }}

    - ResourceType: File
      Render: go
      Notify: sshd
      Properties:
        # sshd takes the first value that it reads, so this sorts early.
        DestinationPath: /etc/ssh/sshd_config.d/10-drover.conf
        Mode: "0644"
        Validate: mkdir -p /run/sshd && sshd -t
        Contents: |
          # Managed by Drover.{{ if not .users }}{{ fail "with no users, nobody could log in" }}{{ end }}
          AllowUsers {{ keys .users | join " " }}
          AuthorizedKeysFile /etc/ssh/authorized_keys/%u
          AuthenticationMethods publickey
          PermitRootLogin no

    - Name: sshd
      ResourceType: Service
      Properties: {Name: ssh, Ensure: Running, Enabled: true, OnNotify: Reload}

    - Name: sshd answers
      ResourceType: Verify
      Properties: {Run: ssh-keyscan 127.0.0.1, Contains: ssh-}
