"""Where a campaign's jobs run: in local processes, or on a Dask cluster."""
