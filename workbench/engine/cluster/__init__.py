"""Work on a Dask cluster. Tuning, ablation, labelling and vectors all reach it through `open_cluster`."""
