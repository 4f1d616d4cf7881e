# nginx with a list of virtual hosts, on Debian or Ubuntu. It owns /etc/nginx/sites-enabled:
# a site that is not on the list is removed from there. nginx-fleet.yaml gives each node its own list.
#
#   drover state check examples/nginx.yaml --param 'sites={www.example.com: {}}'
kind: StateTemplate
name: nginx
spec:
  Description: nginx, serving the listed virtual hosts and no others.
  Parameters:
    sites:
      Type: Json
      Description: >-
        For each host name, a mapping. With proxy, requests go to that URL; without, files
        come from /var/www/NAME. extra holds more lines for its server block.
  States:
    - ResourceType: Package
      Properties: {Name: nginx}

    - ResourceType: File
      ForEach: "{{ sites }}"
      When: "!has(item.value.proxy)"
      Properties: {DestinationPath: "/var/www/{{ item.key }}", State: Directory}

    # The next three change together, and are all taken back if nginx rejects the result.
    - ResourceType: File
      Notify: nginx
      Properties: {DestinationPath: /etc/nginx/sites-enabled, State: Directory, Purge: true, Validate: nginx -t}

    # Without this, the first site would answer for every unknown name.
    - ResourceType: File
      Notify: nginx
      Properties:
        DestinationPath: /etc/nginx/sites-enabled/_unknown
        Validate: nginx -t
        Contents: |
          # Managed by Drover.
          server {
              listen 80 default_server;
              return 404;
          }

    - ResourceType: File
      ForEach: "{{ sites }}"
      Render: go
      Notify: nginx
      Properties:
        DestinationPath: /etc/nginx/sites-enabled/{{ item.key }}
        Validate: nginx -t
        Contents: |
          # Managed by Drover.
          server {
              listen 80;
              server_name {{ item.key }};
              location = /.well-known/site { return 200 "{{ item.key }}\n"; }
          {{- if has "proxy" item.value }}
              location / {
                  include proxy_params;
                  proxy_pass {{ item.value.proxy }};
              }
          {{- else }}
              root /var/www/{{ item.key }};
          {{- end }}
          {{- with get item.value "extra" }}
          {{ trim . | indent 4 }}
          {{- end }}
          }

    - Name: nginx
      ResourceType: Service
      Properties: {Name: nginx, Ensure: Running, Enabled: true, OnNotify: Reload}

    - ResourceType: Verify
      ForEach: "{{ sites }}"
      Properties:
        URL: http://127.0.0.1/.well-known/site
        Headers: {Host: "{{ item.key }}"}
        Contains: "{{ item.key }}"
