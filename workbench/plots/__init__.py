"""pyqtgraph figures of engine results, and their export."""
