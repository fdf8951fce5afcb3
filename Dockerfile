# docs/guides/containers.md explains how to run this image.

# The base can be any Debian image that has Python 3.11 or later as `python`.
ARG BASE_IMAGE=python:3.11-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/ceelo \
    && /opt/ceelo/bin/pip install --no-cache-dir --constraint .ci/pins.txt '.[postgres,warehouse]'

FROM ${BASE_IMAGE}
RUN groupadd --gid 10001 ceelo \
    && useradd --uid 10001 --gid 10001 --no-create-home ceelo \
    && install --directory --owner ceelo --group ceelo --mode 0700 /data /state
COPY --from=build /opt/ceelo /opt/ceelo
ENV PATH=/opt/ceelo/bin:$PATH \
    CEELO_HOST=0.0.0.0 \
    CEELO_PORT=8000 \
    CEELO_DATA=/data \
    XDG_STATE_HOME=/state

# Kubernetes can check that a user is not root only if the user is given as a number.
USER 10001:10001

# /state has a copy of the latest checkpoint, which exposes a rollback of /data or the database.
VOLUME ["/data", "/state"]
EXPOSE 8000

# Unlike urllib, http.client ignores the proxy variables that a container may be given.
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s CMD ["python", "-c", "\
import http.client, os, sys; \
server = http.client.HTTPConnection('127.0.0.1', int(os.environ['CEELO_PORT'])); \
server.request('GET', '/healthz'); \
sys.exit(0 if server.getresponse().status == 200 else 1)"]

ENTRYPOINT ["ceelo"]
CMD ["serve"]
