"""The plots of a run. Each computes its numbers and names the figure that draws them."""
