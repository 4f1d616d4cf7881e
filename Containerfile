# Drover's server, with PostgreSQL's programs for its private database. Run `make dist` first.
# The base decides PostgreSQL's major version, so read docs/install.md before you change it.
ARG BASE=debian:bookworm-slim
FROM $BASE

# The setting keeps Debian from making a database of its own.
RUN mkdir -p /etc/postgresql-common/createcluster.d \
	&& echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/drover.conf \
	&& apt-get update \
	&& DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates curl postgresql tini \
	&& rm -rf /var/lib/apt/lists/* /etc/ssl/private/ssl-cert-snakeoil.key \
	&& useradd --uid 8420 --user-group --home-dir /var/lib/drover --no-create-home drover \
	&& install -d -o drover -g drover -m 700 /var/lib/drover

ARG TARGETARCH
COPY dist/linux-$TARGETARCH/drover /usr/bin/
COPY dist/linux-$TARGETARCH/LICENSE dist/linux-$TARGETARCH/NOTICES /usr/share/doc/drover/

USER 8420:8420
ENV DROVER_DATA=/var/lib/drover DROVER_LISTEN=:8420
VOLUME /var/lib/drover
EXPOSE 8420
ENTRYPOINT ["tini", "--", "drover"]
CMD ["serve"]
