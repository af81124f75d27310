# By default Dask's profiler and monitors take about a seventh of each worker's core.
distributed:
  worker:
    profile:
      enabled: false
  admin:
    tick:
      interval: 1s
    system-monitor:
      interval: 5s
  client:
    scheduler-info-interval: 30s
