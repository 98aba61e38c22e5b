"""What every plot is drawn with: the figure, axes, marks, charts and colours."""
