# docs/docker.md has the commands and the variables.
#
# Dask runs whatever code it is sent, so the network is internal, and no port is published.
name: tensorsmith

x-common: &common
  image: ${IMAGE:-tensorsmith}
  pull_policy: never
  networks: [cluster]
  entrypoint: [tini, --]

services:
  scheduler:
    <<: *common
    # Only here: services that build one tag at the same time collide.
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: [BASE, COMPILERS, TORCH_CPU_INDEX]
    command: dask scheduler --host scheduler --port 8786 --no-dashboard
    restart: unless-stopped

  worker:
    <<: *common
    # Left to itself, Dask looks for a route to the internet to learn its own address.
    command:
      - sh
      - -c
      - >-
        address=$$(hostname -i) &&
        exec dask worker tcp://scheduler:8786 --host "$$address" --nthreads 1 --no-nanny --no-dashboard
    depends_on: [scheduler]
    # A Dask worker that loses its scheduler exits with status 0.
    restart: unless-stopped
    deploy:
      replicas: ${WORKERS:-2}

  campaign:
    <<: *common
    # The image has a --backend flag for each compiler that it was built with.
    command:
      - sh
      - -c
      - >-
        exec tensorsmith fuzz --cluster tcp://scheduler:8786 --time "$$TIME" --out campaign
        $$(cat /opt/backend-flags) $$FLAGS
    environment:
      TIME: ${TIME:-1h}
      FLAGS: ${FLAGS:-}
    depends_on: [worker]
    volumes: [results:/results]
    stop_grace_period: 30s

networks:
  cluster:
    internal: true

volumes:
  results:
