"""The graph as one HTML file. `page/` has its source, and `page/data.d.ts` the data's shape."""
