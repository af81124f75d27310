# TIME=2d WORKERS=16 docker compose -f docker/compose.yaml up --build --exit-code-from campaign
#
# Dask runs whatever code it is sent, so the network is internal, and no port is published.
name: tensorsmith

x-common: &common
  image: tensorsmith
  pull_policy: never
  networks: [cluster]

services:
  scheduler:
    <<: *common
    # Only here: services that build one tag at the same time collide.
    build:
      context: ..
      dockerfile: docker/Dockerfile
    entrypoint: [tini, --, dask, scheduler]
    command: [--host, scheduler, --port, "8786", --no-dashboard]

  worker:
    <<: *common
    # Left to itself, Dask looks for a route to the internet to learn its own address.
    entrypoint: [tini, --, sh, -c]
    command:
      - exec dask worker tcp://scheduler:8786 --host "$$(hostname -i)" --nthreads 1 --no-dashboard
    depends_on: [scheduler]
    restart: on-failure
    deploy:
      replicas: ${WORKERS:-2}

  campaign:
    <<: *common
    command: >-
      fuzz --cluster tcp://scheduler:8786 --time ${TIME:-1h} --out campaign
      --backend onnxruntime --backend tvm --backend torch
    depends_on: [worker]
    volumes: [results:/results]
    stop_grace_period: 30s

networks:
  cluster:
    internal: true

volumes:
  results:
