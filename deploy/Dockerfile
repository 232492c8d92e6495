# From the repository's top folder: docker build -f deploy/Dockerfile -t facegate .
FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/facegate && /opt/facegate/bin/pip install --no-cache-dir /source

FROM python:3.11-slim-bookworm
COPY --from=build /opt/facegate /opt/facegate
RUN useradd --uid 10001 --no-create-home --home-dir /var/lib/facegate facegate \
    && install -d -o facegate -g facegate -m 700 /var/lib/facegate /var/lib/facegate-mosquitto
ENV PATH=/opt/facegate/bin:$PATH FACEGATE_HOME=/var/lib/facegate XDG_CACHE_HOME=/tmp PYTHONUNBUFFERED=1
USER facegate
WORKDIR /var/lib/facegate
VOLUME /var/lib/facegate
ENTRYPOINT ["facegate"]
CMD ["run"]
