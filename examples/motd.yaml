# A template by itself, for `drover state apply` and `drover state check`.
Description: The message of the day.
Parameters:
  contact: {Type: String, Default: ops@example.com}
States:
  - ResourceType: File
    Properties:
      DestinationPath: /etc/motd
      Mode: "0644"
      Contents: |
        {{ node.name }} runs {{ facts.os }} {{ facts.os_version }}. Questions: {{ contact }}
