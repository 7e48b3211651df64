# Layout, a section tree, small children under headers, two-form tables, and parents delivered.
parser: {use: layout}
structure: {use: sections}
chunker: {use: parent_child}
embedder: {use: local, model: sentence-transformers/all-MiniLM-L6-v2}
retriever: {use: routed}
hydrator: {use: focused}
